/* Fills a new worktree. It blocks. */
#ifndef WORKTREE_CHECKOUT_H
#define WORKTREE_CHECKOUT_H

#include "sandbox/policy.h"
#include "worktree/origin.h"
#include "worktree/worktree.h"

/* Everything is borrowed. */
struct checkout_request {
    const struct host *host;
    const struct policy *policy;
    const struct origin *origin;
    const char *description;
    /* Starts from the project's files as they are, not from HEAD. */
    bool from_working_tree;
    /* Copies the project's .dgc/, since hooks must run the scripts that the user trusted. */
    bool copies_settings;
    /* Shares the dependency folders that git ignores, beside those that the origin names. */
    bool finds_dependencies;
};

/* Adds to `left_out` the uncommitted paths of the project that the worktree does not get, and to
 * `shared` the folders that it shares, relative to the project. */
bool checkout_worktree(const struct worktree *worktree, const struct checkout_request *request,
                       struct strings *left_out, struct strings *shared, struct error *error);

#endif
