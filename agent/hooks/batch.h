/* Runs the hooks of one occasion: flat ones in order, nested ones all at once. */
#ifndef AGENT_HOOKS_BATCH_H
#define AGENT_HOOKS_BATCH_H

#include "agent/checkpoints/recorder.h"
#include "agent/hooks/exchange.h"

/* A zeroed batch is idle. */
struct hook_batch {
    const struct context *context;
    struct hook_occasion occasion;
    struct hook_outcome outcome;
    watch_callback *done;
    void *data;

    struct batched_run *runs;
    size_t count;
    int64_t flat_deadline_ms;
    bool cancelled;
    struct intent intent;
    struct watch step;
};

/* `done` follows from the loop, with `outcome` filled in anew. It may start the batch again. */
void hook_batch_start(struct hook_batch *batch, const struct context *context,
                      const struct hook_occasion *occasion, watch_callback *done, void *data);
/* Ends the hooks that run, starts no others, and ignores their answers. `done` still follows. */
void hook_batch_cancel(struct hook_batch *batch);
void hook_batch_release(struct hook_batch *batch);

#endif
