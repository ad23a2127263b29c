/* A step as people read it. */
#ifndef WORKTREE_STEP_TEXT_H
#define WORKTREE_STEP_TEXT_H

#include "worktree/changes.h"
#include "worktree/snapshots.h"
#include "worktree/step.h"

/* Fills `changes` with the step's files, and adds the paths that lack a side to `unrecorded`. */
bool step_read_changes(struct snapshots *snapshots, const struct step *step,
                       struct changes *changes, struct strings *unrecorded, struct error *error);
/* Appends the diff of those changes, as `changes_write_diff` does, and lines for the folders. */
bool step_write_diff(struct snapshots *snapshots, const struct step *step, struct buffer *out,
                     struct strings *unrecorded, struct error *error);
/*
 * Appends a line that starts with `prefix` for each folder whose mode changed, and for each that
 * came or went with nothing in it.
 */
void step_write_folders(const struct step *step, const char *prefix, struct buffer *out);

#endif
