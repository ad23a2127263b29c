/* Changes from elsewhere as a worktree, which is then integrated or kept as any task is. */
#ifndef WORKTREE_KEEP_H
#define WORKTREE_KEEP_H

#include "worktree/changes.h"
#include "worktree/worktree.h"

/* Blocks. `worktree` has been claimed. It holds only the files that changed. */
bool keep_changes(const struct worktree *worktree, const struct host *host, const char *description,
                  const struct changes *changes, struct error *error);

#endif
