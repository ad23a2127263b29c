/* Starts a server's program, confined or not, or prepares to reach its URL. */
#ifndef AGENT_MCP_LAUNCH_H
#define AGENT_MCP_LAUNCH_H

#include "agent/mcp/state.h"

/* Fills in the zeroed `policy` for the server. For an unconfined one it stays zeroed, which is
 * off. */
void mcp_make_policy(const struct mcp_server *server, struct policy *policy);
bool mcp_launch(struct mcp_server *server, struct error *error);

#endif
