/* The changes that a review is about, file by file. It blocks. */
#ifndef WORKTREE_REVIEW_DIFF_H
#define WORKTREE_REVIEW_DIFF_H

#include "base/json.h"
#include "worktree/git.h"

enum review_scope {
    REVIEW_UNCOMMITTED,
    REVIEW_STAGED,
    /* All that differs from where the branch left `reference`, committed or not. */
    REVIEW_BRANCH,
    REVIEW_COMMIT,
};

struct review_target {
    enum review_scope scope;
    /* The branch or commit of the last two scopes, borrowed. */
    const char *reference;
};

/*
 * Returns a list of objects with "file", and either "diff" or why it is "skipped"; or NULL. The
 * caller owns it.
 */
json_t *review_diff(const struct host *host, const struct policy *policy,
                    struct review_target target, struct error *error);

#endif
