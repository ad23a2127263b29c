/* The Streamable HTTP transport. Each message is a POST, answered with JSON or an event stream. */
#ifndef AGENT_MCP_OVER_HTTP_H
#define AGENT_MCP_OVER_HTTP_H

#include "agent/mcp/rpc.h"
#include "base/loop.h"
#include "config/mcp.h"

/* Borrows all three. Nothing is sent before the first message. */
void over_http_open(struct rpc *rpc, struct loop *loop, const struct mcp_settings *settings);

#endif
