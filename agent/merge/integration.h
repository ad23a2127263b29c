/* Brings a worktree's changes into the project, under the permissions of an edit. All of it
 * blocks. */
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

/* A proposal borrows its text from the JSON that it was read from. Only `rule` may be NULL. */
struct proposal {
    enum proposal_kind kind;
    const char *reason;
    const char *rule;
    /* What would change in the project or, after a conflict, what the task changed. */
    const char *diff;
    const char *files;
    /* Sentences on what is left out or marked. */
    const char *remarks;
    /* The reason names files that a program outside the sandbox obeys. */
    bool is_dangerous;
    /* Confined mode would spare the question. */
    bool offers_confined;
};

/* Merges, decides on permission, and saves the result in the worktree. Returns JSON for
 * `proposal_read`, which the caller owns, or NULL. */
json_t *integration_propose(const struct context *context, const struct worktree *worktree,
                            bool markers, struct error *error);
struct proposal proposal_read(const json_t *json);
/* Applies the last proposal and removes the worktree. Returns JSON true, JSON false if the project
 * has changed since, or NULL on failure. `title` is as for `merge_span_open`. */
json_t *integration_apply(const struct context *context, const struct worktree *worktree,
                          const char *title, struct error *error);
/* Returns the task's own changes as a diff, in a JSON string that the caller owns. */
json_t *integration_describe(const struct context *context, const struct worktree *worktree,
                             struct error *error);

#endif
