/* Sends the project to a pod, and merges the pod's changes back. */
#ifndef AGENT_WORKSPACE_POD_SYNC_H
#define AGENT_WORKSPACE_POD_SYNC_H

#include "agent/merge/offer.h"
#include "agent/workspace/workspace.h"
#include "worktree/remote/mirror.h"

struct pod_workspace {
    struct workspace interface;
    const struct context *context;

    /* The callback of the `begin`, `save` or `finish` that is under way. */
    watch_callback *done;
    void *data;
    bool by_user;
    /* The mirror's directory at the last push. Another directory means another pod. */
    char *filled;
    /* The calls whose changes may be in the pod alone. */
    struct strings unsaved;
    /* A copy of the changes that wait for the end of the turn. The pod still counts them as its
     * own, so each pull replaces this with all of them. */
    struct worktree held;
    /* A push failed, so the pod is given up once its work is back. */
    bool must_be_replaced;
    struct watch waiting;
    struct worker worker;
    struct offer offer;
    bool is_offering;
    /* The descriptor from `pod_keep_awake`, or -1. */
    int awake;
};

/* These are the operations of `struct workspace` with the same names. */
bool pod_sync_begin(struct workspace *workspace, watch_callback *done, void *data);
bool pod_sync_finish(struct workspace *workspace, bool by_user, watch_callback *done, void *data);
bool pod_sync_save(struct workspace *workspace, const char *call, bool approved,
                   watch_callback *done, void *data);
void pod_sync_cancel(struct workspace *workspace);
void pod_sync_rescue(struct workspace *workspace);
void pod_sync_reset(struct workspace *workspace);
void pod_sync_free(struct workspace *workspace);

/* Opens the mirror of the agent's pod. It fails when no pod is open. */
bool pod_sync_open_mirror(const struct context *context, struct mirror *mirror,
                          struct error *error);

#endif
