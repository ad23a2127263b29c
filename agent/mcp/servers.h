/* The MCP servers of a launch. None starts before it is needed. */
#ifndef AGENT_MCP_SERVERS_H
#define AGENT_MCP_SERVERS_H

#include "agent/mcp/server.h"

/* The owner sets `context`, which is borrowed. */
struct mcp_servers {
    const struct context *context;
    struct mcp_server *first;
    struct watch waiting;
    watch_callback *settled;
    void *data;
};

/* Starts the servers that do not run. Returns false when there is nothing to wait for. Otherwise
 * `settled` follows from the loop, once each is ready, has failed or has taken ten seconds. With
 * `may_ask` it also waits for the answer about a program that a command may have written. */
bool mcp_start(struct mcp_servers *servers, bool may_ask, watch_callback *settled, void *data);
/* Keeps `settled` from being called. The servers go on starting, unless they await an answer. */
void mcp_stop_waiting(struct mcp_servers *servers);
/* Stops a server, so that the next `mcp_start` starts it again. Returns false when there is none of
 * that name. */
bool mcp_reset(struct mcp_servers *servers, const char *name);
void mcp_follow_policy(struct mcp_servers *servers);
/* Returns the listed tool of that name, borrowed for as long as the servers live, or NULL. */
const struct tool *mcp_find_tool(const struct mcp_servers *servers, const char *name);
void mcp_add_schemas(const struct mcp_servers *servers, json_t *schemas);
/* Adds what the servers tell the model, as a part of the system prompt. */
void mcp_add_instructions(const struct mcp_servers *servers, struct buffer *out);
/* Adds a line for each server, and starts none. */
void mcp_summarize(struct mcp_servers *servers, struct strings *lines);
void mcp_release(struct mcp_servers *servers);

#endif
