/* A sub-agent's work is its working tree compared with the base, not its commits or index. */
#ifndef WORKTREE_COLLECT_H
#define WORKTREE_COLLECT_H

#include "sandbox/policy.h"
#include "worktree/changes.h"
#include "worktree/manifest.h"
#include "worktree/worktree.h"

/* This owns all its members. */
struct collected {
    struct changes changes;
    /* New paths that are left out: a nested .git, or what git ignores and no file tool wrote. */
    struct strings ignored;
    /* The links whose absolute target in the worktree became the same one in the project. */
    struct strings redirected;
    struct manifest base;
};

/*
 * Fills the zeroed `collected`, and blocks. Afterwards the worktree holds the base of each change
 * itself, and no longer needs the project's objects for it.
 */
bool collect_work(const struct worktree *worktree, const struct host *host,
                  const struct policy *policy, struct collected *collected, struct error *error);
void collected_release(struct collected *collected);

#endif
