/* One turn that a vendor's own CLI takes. It runs outside the sandbox, under its own permissions.
 */
#ifndef AGENT_DELEGATION_DELEGATION_H
#define AGENT_DELEGATION_DELEGATION_H

#include "agent/history/conversation.h"
#include "agent/jobs/command.h"
#include "base/excerpt.h"

/* The owner sets the first three, which are borrowed. Zeroed otherwise, it is idle. */
struct delegation {
    const struct context *context;
    struct conversation *conversation;
    void *data;

    /* After `done`. */
    struct error failure;
    watch_callback *done;
    const struct vendor *vendor;
    /* Static; the value of the vendor's option for its permissions. */
    const char *mode;
    struct command command;
    struct buffer line;
    struct excerpt errors;
    struct buffer message;
    bool has_ended;
    struct delegated_call *calls;
};

/* On success `done` follows from the loop. */
bool delegation_start(struct delegation *delegation, const char *prompt, watch_callback *done,
                      struct error *error);
void delegation_release(struct delegation *delegation);

/* For the readers of the vendors' events. All text is borrowed, and may be NULL. */
void delegation_session(struct delegation *delegation, const char *id);
void delegation_text(struct delegation *delegation, const char *text, bool reasoning);
void delegation_end_message(struct delegation *delegation);
/* Does nothing for a call that has started. */
void delegation_start_call(struct delegation *delegation, const char *id, const char *tool,
                           const json_t *input);
void delegation_end_call(struct delegation *delegation, const char *id, const char *output,
                         bool failed);
/* The vendor's own word that the turn is over. */
void delegation_end(struct delegation *delegation, bool failed, const char *why);

#endif
