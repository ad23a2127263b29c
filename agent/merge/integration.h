/* Bringing a worktree's changes into the project, under the permissions of an edit. It blocks. */
#ifndef AGENT_MERGE_INTEGRATION_H
#define AGENT_MERGE_INTEGRATION_H

#include "agent/context/context.h"
#include "worktree/worktree.h"

enum proposal_kind {
    /* Nothing differs, and the worktree has been removed. */
    PROPOSAL_EMPTY,
    PROPOSAL_CONFLICT,
    PROPOSAL_DENIED,
    PROPOSAL_ASK,
    PROPOSAL_ALLOWED,
};

/* Borrows its text from the JSON that it was read from. None of it is NULL but `rule`. */
struct proposal {
    enum proposal_kind kind;
    const char *reason;
    const char *rule;
    /* What would change in the project; after a conflict, what the task changed. */
    const char *diff;
    const char *files;
    /* Sentences on what is left out or marked. */
    const char *remarks;
};

/* Merges, decides, and keeps the result in the worktree. The caller owns the JSON; or NULL. */
json_t *integration_propose(const struct context *context, const struct worktree *worktree,
                            bool markers, struct error *error);
struct proposal proposal_read(const json_t *json);
/* Applies the last proposal and removes the worktree. Gives false if the project changed since. */
json_t *integration_apply(const struct context *context, const struct worktree *worktree,
                          struct error *error);
/* Works as `integration_apply`, outside a turn. It takes two checkpoints under `title`, so that
 * /undo can take it back. */
json_t *integration_apply_undoably(const struct context *context, const struct worktree *worktree,
                                   const char *title, struct error *error);
/* The task's own changes as a diff, in a string. */
json_t *integration_describe(const struct context *context, const struct worktree *worktree,
                             struct error *error);

#endif
