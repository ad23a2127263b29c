/* Offers the grant whose lack has stopped a command. */
#ifndef AGENT_TOOLS_GRANT_OFFER_H
#define AGENT_TOOLS_GRANT_OFFER_H

#include "agent/tool_api/tool.h"

/*
 * Returns false if the sandbox's last notes leave nothing to offer. Otherwise it asks the user,
 * adds the answer to the result of `use` and then finishes it. The offer becomes the `state` of the
 * use, for the next two functions.
 */
bool grant_offer_start(struct tool_use *use);
void grant_offer_cancel(void *state);
void grant_offer_release(void *state);

#endif
