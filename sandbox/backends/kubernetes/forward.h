/*
 * The way to sandboxd, which has no authentication and so must not be put on a TCP port. Clients
 * connect to a Unix socket in a private directory, and each gets a bridge. The bridges use `kubectl
 * proxy`, which listens beside it and passes on nothing but requests for this pod.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_FORWARD_H
#define SANDBOX_BACKENDS_KUBERNETES_FORWARD_H

#include "sandbox/backends/kubernetes/claim.h"
#include "sandbox/backends/kubernetes/detour.h"

struct forward {
    /* The owner sets these three: the claim, which is borrowed, and both descriptors to -1. */
    struct claim *claim;
    int listener;
    int troubles_fd;

    char *directory;
    /* The path that clients connect to. */
    char *socket;
    char *resource;
    struct kubectl_process proxy;
    /* This is open only for a cluster behind a proxy. */
    struct detour detour;
    struct watch accepting;
    struct reader troubles;
    /* The first failure of a bridge or the detour, with its fix, or NULL. */
    char *trouble;
    bool doubts_pod;
    bool was_used;
    int64_t retry_due;
    int64_t retry_pause_ms;
};

/* Makes the private directory, which becomes the working directory, and starts to serve. */
bool forward_open(struct forward *forward, struct error *error);
/* Restarts kubectl if it has died. Fails only when the pod is gone. */
bool forward_keep(struct forward *forward, struct error *error);
/* Returns true if a client has connected since the last call. */
bool forward_was_used(struct forward *forward);
void forward_release(struct forward *forward);

#endif
