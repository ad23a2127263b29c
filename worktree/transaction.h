/*
 * Changes several of the project's files, whole or not at all. They are first written to a journal
 * outside the project, from which a later launch takes back what a crash left half done.
 */
#ifndef WORKTREE_TRANSACTION_H
#define WORKTREE_TRANSACTION_H

#include "sandbox/host.h"
#include "sandbox/policy.h"
#include "worktree/changes.h"

enum transaction_outcome {
    TRANSACTION_DONE,
    /* A file is no longer as `before` says. */
    TRANSACTION_STALE,
    TRANSACTION_FAILED,
};

/* Fails under read-only, where neither of the functions below writes anything. */
bool transaction_is_allowed(const struct policy *policy, struct error *error);
/*
 * Applies the changes. Only a worker may call it, since it ignores SIGTERM and outlives dgc once it
 * has begun to write.
 */
enum transaction_outcome transaction_apply(const struct host *host, const struct policy *policy,
                                           const struct changes *changes, struct error *error);
/* Takes back a transaction that a crash cut off, if there is one, and adds a notice of that. */
bool transaction_recover(const struct host *host, const struct policy *policy,
                         struct strings *notices, struct error *error);

#endif
