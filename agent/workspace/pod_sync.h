/* Keeps a pod's files and the project together. With any other backend it does nothing. */
#ifndef AGENT_WORKSPACE_POD_SYNC_H
#define AGENT_WORKSPACE_POD_SYNC_H

#include "agent/merge/offer.h"
#include "sandbox/network/dial.h"
#include "worktree/remote/mirror.h"

/* The owner sets the first three, which are borrowed. Zeroed otherwise, it is idle. */
struct pod_sync {
    const struct context *context;
    /* Gets what the model must hear; may be NULL. */
    struct buffer *remarks;
    void *data;

    /* After `done`. Work that is kept as a task is no failure. */
    struct error failure;
    bool was_kept;
    watch_callback *done;
    /* The pod may hold work that the host lacks. */
    bool is_dirty;
    /* A push failed, so the pod is given up once its work is back. */
    bool is_spoilt;
    bool by_user;
    struct watch waiting;
    struct worker worker;
    struct worktree worktree;
    struct offer offer;
    struct watch heartbeat;
    struct dial knock;
};

/* The next two are false when there is nothing to do. Otherwise `done` follows from the loop. */

/* Claims the pod if need be, and sends it the host's changes. */
bool pod_sync_prepare(struct pod_sync *sync, watch_callback *done);
/* Brings the pod's changes into the project, as a sub-agent's are. */
bool pod_sync_finish(struct pod_sync *sync, bool by_user, watch_callback *done);
/* Hastens the end. Nothing is lost by it. */
void pod_sync_cancel(struct pod_sync *sync);
/* Before the pod is given up: keeps as a task what has not come back. It blocks. */
void pod_sync_rescue(struct pod_sync *sync);
/* Rescues too. */
void pod_sync_release(struct pod_sync *sync);

/* Of the agent's open pod. */
bool pod_sync_open_mirror(const struct context *context, struct mirror *mirror,
                          struct error *error);

#endif
