/* A review: the diff, and a read-only agent with settings of its own that is asked about each
 * part. */
#ifndef AGENT_REVIEW_REVIEW_H
#define AGENT_REVIEW_REVIEW_H

#include "agent/context/context.h"
#include "worktree/review_diff.h"

struct review;

/* This is called from the loop. It borrows the report, and may free the review. */
typedef void review_done(void *data, json_t *report);

/* Borrows `parent`, to whose listener the reviewer's calls and questions go. Copies the rest. */
struct review *review_start(const struct context *parent, struct review_target target,
                            const char *focus, review_done *done, void *data);
/* Makes the review end early, as failed. `done` still follows. */
void review_interrupt(struct review *review);
/* Returns the reviewer's sandbox, borrowed, or NULL when the review could not be set up. */
struct sandbox *review_sandbox(const struct review *review);
void review_free(struct review *review);

#endif
