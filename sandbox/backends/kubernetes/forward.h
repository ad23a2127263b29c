/* `kubectl port-forward` to sandboxd. Clients learn the port once, so it never changes. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_FORWARD_H
#define SANDBOX_BACKENDS_KUBERNETES_FORWARD_H

#include "sandbox/backends/kubernetes/claim.h"

struct forward {
    struct kubectl_process process;
    /* On 127.0.0.1. */
    int port;
    int64_t retry_due;
    int64_t retry_pause_ms;
};

bool forward_open(struct forward *forward, struct claim *claim, struct error *error);
/* Starts it again if it has died. Fails only when that can never work. */
bool forward_keep(struct forward *forward, struct claim *claim, struct error *error);
/* True when a client has connected since the last call. */
bool forward_was_used(struct forward *forward);
void forward_release(struct forward *forward);

#endif
