/*
 * Shows what a turn changed, takes it back, and puts it back. All but `undo_is_allowed` run in a
 * worker, after `recorder_enter`, and give JSON that the caller owns.
 */
#ifndef AGENT_CHECKPOINTS_UNDO_H
#define AGENT_CHECKPOINTS_UNDO_H

#include "agent/checkpoints/recorder.h"

/* Everything is borrowed. */
struct undo_request {
    const struct recorder *recorder;
    enum direction direction;
    /* The record to use, or NULL for the last. */
    const char *id;
    /* Later edits are replaced too. */
    bool overwrite;
};

/*
 * These two give the record's "id", "conversation", "prompt", whether it is "unfinished", and
 * "remarks" as lines. If nothing of it was recorded, "gap" says why.
 */

/* Adds "diff". */
json_t *undo_show(const struct undo_request *request, struct error *error);
/*
 * Adds the lists "edited" and "obstacles" as text, whether it suspects that files were "moved",
 * whether it "can_change" anything, and, if the project has left the record's branch, "branch".
 */
json_t *undo_preview(const struct undo_request *request, struct error *error);
/* Uses up the record. Gives what it did as lines in "done", and what it did not in "remarks". */
json_t *undo_apply(const struct undo_request *request, struct error *error);
/* Gives a line for each record that /redo can use, as one text. */
json_t *undo_list_saved(const struct undo_request *request, struct error *error);
/* Fails under read-only. It does not block. */
bool undo_is_allowed(const struct config *config, struct error *error);

#endif
