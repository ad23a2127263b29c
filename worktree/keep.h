/* Turns changes from elsewhere into a worktree, to be merged or kept as any task is. */
#ifndef WORKTREE_KEEP_H
#define WORKTREE_KEEP_H

#include "worktree/changes.h"
#include "worktree/worktree.h"

/* Fills a claimed worktree with only the files that changed. It blocks. */
bool keep_changes(const struct worktree *worktree, const struct host *host, const char *description,
                  const struct changes *changes, struct error *error);

#endif
