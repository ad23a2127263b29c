/* One tool call from start to end: arguments, permission, hooks, the question, the tool. */
#ifndef AGENT_TURN_CALL_H
#define AGENT_TURN_CALL_H

#include "agent/context/question.h"
#include "agent/hooks/batch.h"
#include "agent/model/reply.h"
#include "agent/tool_api/runner.h"

/* A zeroed call is idle. */
struct call {
    /* `runner.use.result` holds what to tell the model. */
    struct tool_runner runner;
    /* A hook asked to end the turn. */
    bool halted;
    /* The user was asked about the call, and allowed it. */
    bool was_approved;
    watch_callback *done;
    void *data;

    char *id;
    char *name;
    char *shown_arguments;
    char *confinement;
    char *offered_rules;
    char *title;
    struct call_summary summary;
    struct decision decision;
    struct hook_batch hooks;
    /* What hooks add for the model. */
    struct buffer additions;
    struct question question;
    bool cancelled;
    struct watch ending;
};

/* `done` follows from the loop, and may start the call again. Copies from `requested`. */
void call_start(struct call *call, const struct context *context,
                const struct reply_call *requested, watch_callback *done, void *data);
/* Starts a call for the user's own command, which needs no permission and runs no hook. */
void call_start_for_user(struct call *call, const struct context *context, const char *script,
                         watch_callback *done, void *data);
/* Starts a call for a command in a skill. It is judged as the model's is, but never asks. */
void call_start_for_skill(struct call *call, const struct context *context, const char *script,
                          watch_callback *done, void *data);

/* Ends the hooks, the question or the tool early. `done` still follows. */
void call_cancel(struct call *call);
void call_release(struct call *call);

#endif
