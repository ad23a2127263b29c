/* Puts a worktree's changes to the permissions and the user, and applies them whole or not at
 * all. */
#ifndef AGENT_MERGE_OFFER_H
#define AGENT_MERGE_OFFER_H

#include "agent/context/question.h"
#include "agent/merge/integration.h"
#include "base/worker.h"

enum offer_outcome {
    OFFER_APPLIED,
    OFFER_EMPTY,
    OFFER_KEPT,
};

/* The owner sets the first group, which is borrowed. */
struct offer {
    const struct context *context;
    const struct worktree *worktree;
    /* The label of the task that asks, or NULL, and what the question is about. */
    const char *label;
    const char *subject;
    /* The user's own command made the changes, so the mode does not ask. */
    bool by_user;
    void (*done)(void *data, enum offer_outcome outcome);
    void *data;

    /* Why the changes are not applied, or NULL. */
    char *refusal;
    /* The last proposal, which may be NULL after a failure. */
    json_t *proposal;
    struct worker worker;
    struct call_summary asking;
    struct question question;
    int attempts;
};

/* `done` follows from the loop. */
void offer_start(struct offer *offer);
/* Keeps the changes from being applied, unless that has begun. `done` may follow before this
 * returns. */
void offer_refuse(struct offer *offer, const char *why);
void offer_release(struct offer *offer);

#endif
