/* Takes the two checkpoints of a turn, without blocking the loop. */
#ifndef AGENT_CHECKPOINTS_RECORDER_H
#define AGENT_CHECKPOINTS_RECORDER_H

#include "agent/context/context.h"
#include "base/worker.h"

/* The owner sets the first two members, which are borrowed. */
struct recorder {
    const struct context *context;
    void *data;
    watch_callback *done;
    const char *prompt;
    /* The turn gets an id when its first checkpoint is tried. Until then this is NULL. */
    char *id;
    bool failed;
    /* The last failure is kept, so that the user hears of one cause only once. */
    char *last_failure;
    struct worker worker;
};

/* Returns whether turns in this context get checkpoints. */
bool recorder_is_on(const struct context *context);
/* These two return false, and do nothing, when there is nothing to record. Otherwise `done`
 * follows, and `prompt` is borrowed until then. */
bool recorder_begin(struct recorder *recorder, const char *prompt, watch_callback *done);
bool recorder_end(struct recorder *recorder, watch_callback *done);
void recorder_release(struct recorder *recorder);

#endif
