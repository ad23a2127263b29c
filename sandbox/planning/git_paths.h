/* What git needs from outside the project. */
#ifndef SANDBOX_PLANNING_GIT_PATHS_H
#define SANDBOX_PLANNING_GIT_PATHS_H

#include "sandbox/plan/edit.h"

/*
 * Adds the project's repository if that lies elsewhere, the pointers of other worktrees, and the
 * repositories that are write grants. The grants must be in the plan already. The main working tree
 * of a linked worktree's repository is added to `concealed`.
 */
bool git_paths_add(struct plan *plan, struct strings *concealed, struct error *error);
/* Makes the empty config.worktree and modules/ that sandbox_worktree_commit needs, to protect them.
 * Call it before planning. */
void git_paths_prepare(const struct host *host, const struct policy *policy);

/* The `reason` of the rules that keep a worktree from committing, and from changing the others. */
extern const char git_worktree_reason[];
extern const char git_others_reason[];

#endif
