/* A SandboxClaim, from its making to its deletion. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_CLAIM_H
#define SANDBOX_BACKENDS_KUBERNETES_CLAIM_H

#include "sandbox/backends/kubernetes/kubectl.h"

struct claim {
    /* Both are borrowed. */
    struct kubectl *kubectl;
    const struct kubernetes_parameters *parameters;
    /* Starts as -1. */
    int lock;
    /* It may exist, and is this driver's to delete. */
    bool held;
    bool resumed;
    int64_t renewal_due;
    char *pod;
    char *pod_uid;
};

/* Makes it, or takes over one that the same user left behind. */
bool claim_take(struct claim *claim, struct error *error);
/* Waits for its pod, and tells dgc of the progress. */
bool claim_await_pod(struct claim *claim, struct error *error);
/* Moves its expiry on, if that is due. Fails only when it is gone; otherwise it tries again soon.
 */
bool claim_renew(struct claim *claim, struct error *error);
/* Fails with ENOENT when the pod is gone, or another has its name. */
bool claim_check_pod(struct claim *claim, struct error *error);
/* Does nothing unless it is held. */
bool claim_delete(struct claim *claim, struct error *error);
void claim_release(struct claim *claim);

#endif
