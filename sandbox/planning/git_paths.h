/* What git needs from outside the project. */
#ifndef SANDBOX_PLANNING_GIT_PATHS_H
#define SANDBOX_PLANNING_GIT_PATHS_H

#include "sandbox/plan/edit.h"

/* Call it after the grants are in the plan. Adds a parent's working tree to `concealed`. */
bool git_paths_add(struct plan *plan, struct strings *concealed, struct error *error);
/* Before a plan: for sandbox_worktree_commit, makes an empty config.worktree if there is none. */
void git_paths_prepare(const struct host *host, const struct policy *policy);

/* The `reason` of the rule that keeps a worktree from committing. */
extern const char git_worktree_reason[];

#endif
