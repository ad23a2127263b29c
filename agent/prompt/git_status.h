/* Git's branch and state, as a new system prompt gives them. */
#ifndef AGENT_PROMPT_GIT_STATUS_H
#define AGENT_PROMPT_GIT_STATUS_H

#include "agent/context/context.h"
#include "base/worker.h"

/* A zeroed one is idle, and knows no changes. */
struct git_status {
    const struct context *context;
    /* A sentence on the uncommitted changes, or NULL if git could not tell. */
    char *changes;
    struct worker worker;
    struct watch timeout;
    watch_callback *done;
    void *data;
};

/* Asks a confined git for the changes. If this returns true, `done` follows from the loop. */
bool git_status_start(struct git_status *status, const struct context *context,
                      watch_callback *done, void *data);
/* Stops waiting for git. `done` still follows. */
void git_status_cancel(const struct git_status *status);
/* Appends a line on the branch and the changes, or on the lack of a repository. */
void git_status_write(struct buffer *out, const struct context *context);
void git_status_release(struct git_status *status);

#endif
