/* Carries one client's connection to sandboxd, through `kubectl proxy`. It blocks. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_BRIDGE_H
#define SANDBOX_BACKENDS_KUBERNETES_BRIDGE_H

/* Every member is borrowed. */
struct bridge {
    /* The socket of `kubectl proxy`. */
    const char *proxy;
    /* The pod's path in the API, and its UID. */
    const char *resource;
    const char *uid;
    int client;
    /* Each failure is written here as a line. */
    int troubles;
};

void bridge_run(const struct bridge *bridge);

#endif
