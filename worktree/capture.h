/* Records files in the checkpoint store where a snapshot of the whole project will not do. */
#ifndef WORKTREE_CAPTURE_H
#define WORKTREE_CAPTURE_H

#include <sys/stat.h>

#include "worktree/snapshots.h"
#include "worktree/step.h"

/* This is `lstat` for a path below `root`, through no link. It returns false with errno. */
bool capture_status(int root, const char *path, struct stat *status);
/*
 * Fills the zeroed `files` with the project's files at `paths`, ignored or not, and the folders
 * above them. A missing file has the mode 0. What is hidden or in a `.git` is left out.
 */
bool capture_files(struct snapshots *snapshots, const struct strings *paths, struct manifest *files,
                   struct error *error);
/* Fills the zeroed `step` with what has changed in the `files` that `capture_files` gave. */
bool capture_changes(struct snapshots *snapshots, const struct manifest *files, struct step *step,
                     struct error *error);
/*
 * Scans a project of which no snapshot can be taken into the zeroed `now`. Of the files that differ
 * from the snapshot `then`, it stores only small ones. `earlier` is as in `struct scan`.
 */
bool capture_project(struct snapshots *snapshots, const struct manifest *earlier,
                     const struct manifest *then, struct manifest *now, struct error *error);

#endif
