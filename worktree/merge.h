/* Merges a sub-agent's work three-way with the project's files as they are. It changes nothing. */
#ifndef WORKTREE_MERGE_H
#define WORKTREE_MERGE_H

#include "worktree/collect.h"

/* This owns all its members. */
struct merged {
    /* The changes from the project's files to the result, without the paths in `conflicts`. */
    struct changes changes;
    struct strings conflicts;
    /* The paths that have conflict markers in the result. */
    struct strings marked;
};

/*
 * Fills the zeroed `merged`, and blocks. With `markers`, conflicts in text files are marked. Large
 * files stay on disk, unless both sides have changed a large text: then those of `work` are loaded.
 */
bool merge_work(const struct worktree *worktree, const struct host *host, struct collected *work,
                bool markers, struct merged *merged, struct error *error);
void merged_release(struct merged *merged);

#endif
