/* What dgc keeps of one MCP server and of its tools. */
#ifndef AGENT_MCP_STATE_H
#define AGENT_MCP_STATE_H

#include "agent/mcp/rpc.h"
#include "agent/tool_api/tool.h"

enum mcp_state {
    MCP_STOPPED,
    MCP_STARTING,
    MCP_READY,
    /* It never got ready, and waits for /mcp restart. */
    MCP_FAILED,
};

/* It stays as long as its server, since a call may refer to one that is no longer listed. */
struct mcp_tool {
    /* It comes first, so that a `struct tool` of a server can be cast to this. */
    struct tool tool;
    struct mcp_tool *next;
    struct mcp_server *server;
    /* What the model calls it, and what the server does. */
    char *name;
    char *own_name;
    char *description;

    bool is_listed;
};

/* The owner sets the first three, of which the last two are borrowed. */
struct mcp_server {
    struct mcp_server *next;
    const struct context *context;
    const struct mcp_settings *settings;

    enum mcp_state state;
    /* Why it last stopped or failed; or NULL. */
    char *trouble;
    int64_t started_ms;
    /* Static; NULL until it is agreed. */
    const char *version;
    struct mcp_tool *tools;

    /* A boundary of its own, out of the reach of commands and of other servers. */
    struct host host;
    struct sandbox *sandbox;
    struct rpc rpc;
    struct watch probe;
    struct watch deadline;
    bool has_greeted;
    /* It once ended over the probe. */
    bool skips_probe;
    bool is_between_starts;
    /* The pages of a listing that is under way; else NULL. */
    json_t *listing;
    size_t pages;
    bool list_is_stale;
};

#endif
