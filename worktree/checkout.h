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
};

/* Adds to `left_out` the uncommitted paths of the project that the worktree does not get. */
bool checkout_worktree(const struct worktree *worktree, const struct checkout_request *request,
                       struct strings *left_out, struct error *error);

#endif
