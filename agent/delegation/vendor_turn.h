/* Turns what a vendor's CLI reports of its turn into dgc's events and messages. */
#ifndef AGENT_DELEGATION_VENDOR_TURN_H
#define AGENT_DELEGATION_VENDOR_TURN_H

#include "agent/history/conversation.h"
#include "base/file.h"

#define MAX_VENDOR_EVENT (32 * MIB)

/* The owner sets the first group, which is borrowed. */
struct vendor_turn {
    const struct context *context;
    struct conversation *conversation;
    /* The vendor's name, and the value of its option for permissions. */
    const char *vendor;
    const char *mode;

    struct error failure;
    /* The last warning, which stands in for a failure without a reason. */
    char *warning;
    /* The CLI is to be ended at once, for the reason in `failure`. */
    bool must_stop;
    struct buffer message;
    bool has_ended;
    struct delegated_call *calls;
};

/* The vendors' `take_event` functions call these. All text is borrowed, and may be NULL. */
void vendor_turn_set_session(struct vendor_turn *turn, const char *id);
void vendor_turn_add_text(struct vendor_turn *turn, const char *text, bool reasoning);
void vendor_turn_end_message(struct vendor_turn *turn);
/* Does nothing for a call that has already started. */
void vendor_turn_start_call(struct vendor_turn *turn, const char *id, const char *tool,
                            const json_t *input);
/* `failure` is a word for how the call failed, or NULL if it did not. */
void vendor_turn_end_call(struct vendor_turn *turn, const char *id, const char *output,
                          const char *failure);
void vendor_turn_warn(struct vendor_turn *turn, const char *text);
/* Records that the vendor itself has said that the turn is over. The first failure counts. */
void vendor_turn_end(struct vendor_turn *turn, bool failed, const char *why);

/* Ends the open message, and fails the calls that are still open, once the CLI has exited. */
void vendor_turn_close(struct vendor_turn *turn);
void vendor_turn_release(struct vendor_turn *turn);

/* Returns the text of a string, or one line for each item of a list: a string, or an object's
 * `key`. The caller frees it. */
char *vendor_text_of(const json_t *content, const char *key);
/* Returns what to show of a call's input. The caller frees it. */
char *vendor_subject_of(const json_t *input);
/* True for a session's id that is safe to give back to the CLI as an argument. */
bool vendor_id_is_plain(const char *id);

#endif
