/*
 * Keeps `kubectl port-forward` to sandboxd running. Clients learn the port once, so it never
 * changes.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_FORWARD_H
#define SANDBOX_BACKENDS_KUBERNETES_FORWARD_H

#include "sandbox/backends/kubernetes/claim.h"

struct forward {
    struct kubectl_process process;
    /* The local port, on 127.0.0.1. */
    int port;
    int64_t retry_due;
    int64_t retry_pause_ms;
};

bool forward_open(struct forward *forward, struct claim *claim, struct error *error);
/* Restarts kubectl if it has died. Fails only when that can never work. */
bool forward_keep(struct forward *forward, struct claim *claim, struct error *error);
/* Returns true if a client has connected since the last call. */
bool forward_was_used(struct forward *forward);
void forward_release(struct forward *forward);

#endif
