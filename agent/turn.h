/* One piece of work, from the user's line to EVENT_DONE. Internal to the agent. */
#ifndef AGENT_TURN_H
#define AGENT_TURN_H

#include "agent/call.h"
#include "agent/conversation.h"
#include "agent/model/client.h"

enum turn_phase {
    TURN_IDLE,
    TURN_HOOKS,
    TURN_MODEL,
    TURN_SUMMARY,
    TURN_CALL,
    TURN_USER_COMMAND,
};

struct turn {
    /* Set by the owner; the first three are borrowed. */
    const struct context *context;
    struct conversation *conversation;
    struct client *client;
    bool session_has_started;
    bool session_was_saved;
    bool attaches;

    enum turn_phase phase;
    /* NULL when the user only asked for a summary. */
    char *prompt;
    /* With its attachments, once it is in the conversation. */
    char *sent_prompt;
    /* What hooks add to the prompt. */
    struct buffer additions;
    struct hook_batch hooks;
    struct call call;
    size_t next_call;
    unsigned requests;
    unsigned resumptions;
    /* One failure ends the attempts for this turn. */
    bool cannot_compact;
    bool interrupted;
};

/* These copy their text, and need an idle turn. */
void turn_start_prompt(struct turn *turn, const char *prompt);
void turn_start_command(struct turn *turn, const char *script);
void turn_start_compaction(struct turn *turn);

/* Ends the command or request under way. EVENT_DONE follows, perhaps before this returns. */
void turn_interrupt(struct turn *turn);
/* Estimates what each request holds besides the messages. */
void turn_measure_overhead(struct turn *turn);
void turn_release(struct turn *turn);

#endif
