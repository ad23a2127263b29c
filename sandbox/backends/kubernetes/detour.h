/*
 * `kubectl proxy` ignores the user's proxy when it opens a WebSocket. A detour is a port on
 * loopback that it is given as its server, and that leads through the proxy to the API server and
 * nowhere else. TLS and the user's credentials stay between kubectl and that server.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_DETOUR_H
#define SANDBOX_BACKENDS_KUBERNETES_DETOUR_H

#include "sandbox/backends/kubernetes/proxied_server.h"

/* A zeroed detour is closed, and is safe to release. */
struct detour {
    /* The process that serves the port, in a group of its own so that it is no use of the pod. */
    pid_t pid;
    /* The driver holds the port too, so that nobody else can take it if that process dies. */
    int listener;
    int port;
};

/* Borrows its arguments. Each later failure is written to `troubles`, as a bridge writes it. */
bool detour_open(struct detour *detour, const struct proxied_server *server, int troubles,
                 struct error *error);
void detour_release(struct detour *detour);

#endif
