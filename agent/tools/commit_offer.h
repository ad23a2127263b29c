/* Offers sandbox_worktree_commit when the lack of it has stopped a command. */
#ifndef AGENT_TOOLS_COMMIT_OFFER_H
#define AGENT_TOOLS_COMMIT_OFFER_H

#include "agent/tool_api/tool.h"

/* Asks the user, adds the answer to the result of `use` and then finishes it. The offer becomes the
 * `state` of the use, for the next two functions. */
void commit_offer_start(struct tool_use *use);
void commit_offer_cancel(void *state);
void commit_offer_release(void *state);

#endif
