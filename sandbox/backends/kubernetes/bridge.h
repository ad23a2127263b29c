/* Carries one client's connection to sandboxd, through `kubectl proxy`. It blocks. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_BRIDGE_H
#define SANDBOX_BACKENDS_KUBERNETES_BRIDGE_H

#define BRIDGE_SANDBOXD_FIX                                                                        \
    "Fix: it needs sandboxd on port 9090, /bin/sh and /workspace; compare its template with `dgc " \
    "manifests`."

/* Every member is borrowed. */
struct bridge {
    /* The socket of `kubectl proxy`. */
    const char *proxy;
    /* The pod's path in the API, and its UID. */
    const char *resource;
    const char *uid;
    int client;
    /* Each failure is written here with its fix, and then a NUL. */
    int troubles;
};

void bridge_run(const struct bridge *bridge);

#endif
