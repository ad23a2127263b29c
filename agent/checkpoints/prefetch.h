/*
 * Copies the project into an empty checkpoint store while the model answers. It records no turn:
 * the turn's own checkpoint waits for the store, and then looks at every file again.
 */
#ifndef AGENT_CHECKPOINTS_PREFETCH_H
#define AGENT_CHECKPOINTS_PREFETCH_H

#include "agent/context/context.h"
#include "base/worker.h"

/* A zeroed one is idle. */
struct prefetch {
    const struct context *context;
    bool was_tried;
    struct worker worker;
};

/* Starts the copy, unless it was started before and not cancelled. `context` is borrowed. */
void prefetch_start(struct prefetch *prefetch, const struct context *context);
/* Stops the copy without waiting. The store drops what was written when it is next opened. */
void prefetch_cancel(struct prefetch *prefetch);
void prefetch_release(struct prefetch *prefetch);

#endif
