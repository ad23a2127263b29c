/* A sub-agent's work: its working tree compared with the base. Its commits and index do not count.
 */
#ifndef WORKTREE_COLLECT_H
#define WORKTREE_COLLECT_H

#include "sandbox/policy.h"
#include "worktree/changes.h"
#include "worktree/manifest.h"
#include "worktree/worktree.h"

/* Owns everything. */
struct collected {
    struct changes changes;
    /* New, but left out: ignored by git and not written on purpose, or a nested .git. */
    struct strings ignored;
    struct manifest base;
};

/*
 * Blocks. `collected` starts zeroed. Afterwards the worktree holds the base of each change itself,
 * and no longer needs the project's objects for it.
 */
bool collect_work(const struct worktree *worktree, const struct host *host,
                  const struct policy *policy, struct collected *collected, struct error *error);
void collected_release(struct collected *collected);

#endif
