/* One turn that a vendor's own CLI takes. It runs outside the sandbox, under its own
 * permissions. */
#ifndef AGENT_DELEGATION_DELEGATION_H
#define AGENT_DELEGATION_DELEGATION_H

#include "agent/delegation/vendors.h"
#include "agent/jobs/command.h"
#include "base/excerpt.h"

/* The owner zeroes it, and sets the first three members, which are borrowed. */
struct delegation {
    const struct context *context;
    struct conversation *conversation;
    void *data;

    /* After `done`, its `failure` says whether the turn failed. */
    struct vendor_turn turn;
    watch_callback *done;
    const struct vendor *vendor;

    struct command command;
    struct buffer line;
    struct excerpt errors;
};

/* On success `done` follows from the loop. */
bool delegation_start(struct delegation *delegation, const char *prompt, watch_callback *done,
                      struct error *error);
/* Stops the running CLI if the settings now allow it less than it was started with. */
void delegation_follow_settings(struct delegation *delegation);
void delegation_release(struct delegation *delegation);

#endif
