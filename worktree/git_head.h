/* Where the project's repository stands, read from its files without running git. */
#ifndef WORKTREE_GIT_HEAD_H
#define WORKTREE_GIT_HEAD_H

#include "sandbox/host.h"

/* Returns words such as "on the branch main, in a merge", which the caller frees, or NULL where
 * there is no repository that is surely the project's. */
char *git_head_describe(const struct host *host);

#endif
