/* What something changed in a tree: the entries of the paths that differ, before and after. */
#ifndef WORKTREE_STEP_H
#define WORKTREE_STEP_H

#include "worktree/manifest.h"

/* A path that one side lacks did not exist then. The same holds for the sides' `folders`. */
struct step {
    struct manifest before;
    struct manifest after;
};

/*
 * Fills the zeroed `step` with the difference of two scans, but for the paths of `except`, which
 * may be NULL. What either scan left out is no change: a file that is no longer ignored is not new.
 */
void step_compare(struct step *step, const struct manifest *before, const struct manifest *after,
                  const struct manifest *except);
/*
 * Extends `step` by a later one. If someone else changed a path between the two, only the later
 * change stays, and the earlier one moves to the zeroed `overtaken`.
 */
void step_append(struct step *step, const struct step *later, struct step *overtaken);
/* Adds copies of the two entries, of which either may be NULL. `step_sort` must follow. */
void step_add(struct step *step, const struct entry *before, const struct entry *after);
void step_sort(struct step *step);

/* Adds the paths of its files, sorted. */
void step_list(const struct step *step, struct strings *paths);
/* Adds the paths of its folders, sorted. */
void step_list_folders(const struct step *step, struct strings *paths);
bool step_is_empty(const struct step *step);
void step_release(struct step *step);

#endif
