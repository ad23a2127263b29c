/* Merges a sub-agent's work three-way with the project's files as they are. It changes nothing. */
#ifndef WORKTREE_MERGE_H
#define WORKTREE_MERGE_H

#include "worktree/collect.h"

/* Owns everything. */
struct merged {
    /* From the project's files to the result. Without the paths in `conflicts`. */
    struct changes changes;
    struct strings conflicts;
    /* Those that have conflict markers in the result. */
    struct strings marked;
};

/* Blocks. `merged` starts zeroed. With `markers`, a conflict within a text file is written into it.
 */
bool merge_work(const struct worktree *worktree, const struct host *host,
                const struct collected *work, bool markers, struct merged *merged,
                struct error *error);
void merged_release(struct merged *merged);

#endif
