/* A SandboxClaim, from its making to its deletion. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_CLAIM_H
#define SANDBOX_BACKENDS_KUBERNETES_CLAIM_H

#include "sandbox/backends/kubernetes/kubectl.h"

struct claim {
    /* The owner sets these two, which are borrowed. */
    struct kubectl *kubectl;
    const struct kubernetes_parameters *parameters;
    /* The descriptor that locks the claim's name on this machine. The owner sets it to -1. */
    int lock;
    /* True while the claim may exist in the cluster, and is this driver's to delete. */
    bool held;
    bool resumed;
    int64_t renewal_due;
    /* Why the last renewal failed, if it did. */
    struct error renewal;
    char *pod;
    char *pod_uid;
};

/* Creates the claim, or takes over one that the same user left behind. */
bool claim_take(struct claim *claim, struct error *error);
/* Waits for the claim's pod, and tells dgc of the progress. */
bool claim_await_pod(struct claim *claim, struct error *error);
/*
 * Postpones the claim's expiry, if that is due. It fails only when the claim is gone; after any
 * other failure, a later call tries again.
 */
bool claim_renew(struct claim *claim, struct error *error);
/* Fails with ENOENT when the pod is gone or has ended, or another has its name. */
bool claim_check_pod(struct claim *claim, struct error *error);
/* Deletes the claim from the cluster, if this driver holds it. */
bool claim_delete(struct claim *claim, struct error *error);
void claim_release(struct claim *claim);

#endif
