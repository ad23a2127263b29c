/*
 * A linked worktree shares its repository with the main working tree, its parent, which keeps its
 * own index, HEAD and operations in progress at the top. Commands must be able to make locks there,
 * so each entry that git does not share between worktrees is a control.
 */
#ifndef SANDBOX_PROTECT_PARENT_STATE_H
#define SANDBOX_PROTECT_PARENT_STATE_H

#include "sandbox/protect/survey.h"

/* Returns true if `git_dir` is the repository of the project, a linked worktree, and is writable.
 */
bool parent_state_is_in(const struct plan *plan, const char *git_dir);
/* Returns true if the real `path` is or lies in such a control, or in a place for one. */
bool parent_state_holds(const struct plan *plan, const char *path);
void parent_state_survey(struct survey *survey, bool commands_running);
/*
 * Tells the user, once for each, of the entries that running commands could write: those that have
 * appeared since the last survey, and those among the `replaced` paths, which may be NULL. They are
 * most likely the user's, so nothing is moved.
 */
void parent_state_warn(struct plan *plan, const struct strings *replaced, struct strings *notices);

#endif
