/* The transport to a program, with one message on each line. */
#ifndef AGENT_MCP_OVER_STDIO_H
#define AGENT_MCP_OVER_STDIO_H

#include "agent/jobs/command.h"
#include "agent/mcp/rpc.h"

/* Starts the program. The input and the callbacks of `spec` are replaced. */
bool over_stdio_open(struct rpc *rpc, const struct context *context, struct command_spec spec,
                     struct error *error);

#endif
