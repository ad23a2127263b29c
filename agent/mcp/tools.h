/* A server's tools as tools of dgc: their names, and one call. */
#ifndef AGENT_MCP_TOOLS_H
#define AGENT_MCP_TOOLS_H

#include "agent/mcp/state.h"

/* Makes the borrowed answer to tools/list the server's list of tools, in place of the last. */
void mcp_take_tools(struct mcp_server *server, const json_t *listed);
void mcp_free_tools(struct mcp_server *server);

#endif
