/* What git needs from outside the project. */
#ifndef SANDBOX_PLANNING_GIT_PATHS_H
#define SANDBOX_PLANNING_GIT_PATHS_H

#include "sandbox/plan/edit.h"

/*
 * Adds the repository of a linked worktree, and the pointers of other worktrees. The grants must be
 * in the plan already. The repository's main working tree is added to `concealed`.
 */
bool git_paths_add(struct plan *plan, struct strings *concealed, struct error *error);
/* Makes the empty config.worktree that sandbox_worktree_commit needs. Call it before planning. */
void git_paths_prepare(const struct host *host, const struct policy *policy);

/* The `reason` of the rule that keeps a worktree from committing. */
extern const char git_worktree_reason[];

#endif
