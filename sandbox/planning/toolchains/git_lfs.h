/* Lets git and LFS compare large files in a repository that commands cannot write. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_GIT_LFS_H
#define SANDBOX_PLANNING_TOOLCHAINS_GIT_LFS_H

#include "sandbox/git/layout.h"
#include "sandbox/plan/edit.h"

/* Puts a wrapper of git-lfs first on PATH, if the repository needs one. The writable paths and PATH
 * must be in the plan already. */
void git_lfs_add(struct plan *plan, const struct git_layout *layout);

#endif
