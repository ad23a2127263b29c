/* The tool calls of one reply: in order, except that tasks which follow each other run together. */
#ifndef AGENT_TURN_ROUND_H
#define AGENT_TURN_ROUND_H

#include "agent/history/conversation.h"
#include "agent/turn/call.h"

/* The owner zeroes it, and sets the first four members, which are borrowed. */
struct round {
    const struct context *context;
    struct conversation *conversation;
    const struct reply *reply;
    void *data;

    /* After `done`, this says why the turn must end, if it must. */
    struct error failure;

    /* The calls that failed in the turn's last round, and how many rounds in a row have failed
     * so. */
    char *failed_calls;
    unsigned repeats;
    struct buffer failing;
    watch_callback *done;
    struct round_slot *slots;
    size_t slot_count;
    size_t started;
    size_t running;
    /* The workspace that is saving the last call's changes, borrowed, or NULL. */
    struct workspace *saving;
};

/* Adds a result to the conversation for every call. `done` may follow before this returns. */
void round_start(struct round *round, watch_callback *done);
/* Records that none of the calls that have not started will run. */
void round_skip(struct round *round, const char *why);
/* Call this at the start of each turn, and after the last. */
void round_forget_failures(struct round *round);
/* Ends the calls that run, and starts no others. `done` still follows. */
void round_cancel(struct round *round);
void round_release(struct round *round);

#endif
