/* Carries out a reversal, after it has saved all that this replaces. */
#ifndef WORKTREE_RESTORE_H
#define WORKTREE_RESTORE_H

#include "sandbox/policy.h"
#include "worktree/reversal.h"
#include "worktree/timeline.h"

struct restore {
    /* The owner sets these, which are borrowed. `author` has the id of the record to use up. */
    struct reversal *reversal;
    const struct policy *policy;
    enum direction direction;
    struct author author;

    /* The records that were set aside, or NULL: what was not restored, and the edits replaced. */
    const char *left_id;
    const char *edits_id;
};

/*
 * Changes the project, and replaces the record by one for the way back. Folders that fail are added
 * to the reversal's obstacles. Only a worker may call it, as `transaction_apply` demands.
 */
bool restore_apply(struct restore *restore, struct error *error);

#endif
