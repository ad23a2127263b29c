/* Records a merge into the project for /undo. It blocks, and runs in the merge's own worker. */
#ifndef AGENT_CHECKPOINTS_MERGE_SPAN_H
#define AGENT_CHECKPOINTS_MERGE_SPAN_H

#include "agent/checkpoints/recorder.h"
#include "worktree/changes.h"

/* While a span is open, it holds the store's lock. */
struct merge_span {
    struct snapshots snapshots;
    struct author author;
    /* The id of a merge that is a turn of its own. */
    char *own_id;
    bool is_open;
};

/*
 * Opens the zeroed span before `changes` are made. They belong to the turn under way or, with the
 * borrowed `title`, to one of their own, for which `recorder_enter` must have come first.
 */
void merge_span_open(struct merge_span *span, const struct context *context,
                     const struct changes *changes, const char *title);
/* Records what has changed. A failure is noted in the store, as far as that can be written. */
void merge_span_release(struct merge_span *span);

#endif
