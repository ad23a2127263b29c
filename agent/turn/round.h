/* The tool calls of one reply: in order, except that tasks which follow each other run together. */
#ifndef AGENT_TURN_ROUND_H
#define AGENT_TURN_ROUND_H

#include "agent/history/conversation.h"
#include "agent/turn/call.h"

/* The owner sets the first four, which are borrowed. Zeroed otherwise, it is idle. */
struct round {
    const struct context *context;
    struct conversation *conversation;
    const struct reply *reply;
    void *data;

    /* After `done`: why the turn must end. */
    struct error failure;

    /* Of the turn so far: the calls that failed in the last round, and how often in a row. */
    char *failed_calls;
    unsigned repeats;
    struct buffer failing;
    watch_callback *done;
    struct round_slot *slots;
    size_t slot_count;
    size_t started;
    size_t running;
};

/* Adds a result to the conversation for every call. `done` may follow before this returns. */
void round_start(struct round *round, watch_callback *done);
/* Records that none of the calls that have not started will run. */
void round_skip(struct round *round, const char *why);
/* At the start of a turn, and at the end of its life. */
void round_forget_failures(struct round *round);
/* Hastens the end. */
void round_cancel(struct round *round);
void round_release(struct round *round);

#endif
