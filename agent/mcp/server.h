/* Takes one MCP server from its start, through either handshake, to its list of tools. */
#ifndef AGENT_MCP_SERVER_H
#define AGENT_MCP_SERVER_H

#include "agent/mcp/state.h"

/* With `may_ask`, the user is asked about a program that a command may have written. */
void mcp_server_start(struct mcp_server *server, bool may_ask);
/* Ends the program, and fails the requests that wait with `cause`. */
void mcp_server_stop(struct mcp_server *server, enum mcp_state state, const char *cause);
/* Stops a confined server if the sandbox's settings have changed. An unconfined one goes on. */
void mcp_server_apply_policy(struct mcp_server *server);
/* Returns a line with its name, its state and where it runs. The caller frees it. */
char *mcp_server_summary(const struct mcp_server *server);
/* Call `rpc_begin_shutdown` first. */
void mcp_server_release(struct mcp_server *server);

#endif
