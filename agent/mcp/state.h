/* What dgc keeps of one MCP server and of its tools. */
#ifndef AGENT_MCP_STATE_H
#define AGENT_MCP_STATE_H

#include "agent/context/question.h"
#include "agent/mcp/listing.h"
#include "agent/tool_api/tool.h"

enum mcp_state {
    MCP_STOPPED,
    MCP_STARTING,
    MCP_READY,
    /* The server never got ready, and waits for /mcp restart. */
    MCP_FAILED,
};

/* A tool stays as long as its server, since a call may refer to one that is no longer listed. */
struct mcp_tool {
    /* This member comes first, so that a server's `struct tool` can be cast to its `mcp_tool`. */
    struct tool tool;
    struct mcp_tool *next;
    struct mcp_server *server;
    /* The model's name for the tool, and the server's. */
    char *name;
    char *own_name;
    char *description;

    bool is_listed;
};

/* The owner sets the first three members, of which the last two are borrowed. */
struct mcp_server {
    struct mcp_server *next;
    const struct context *context;
    const struct mcp_settings *settings;

    enum mcp_state state;
    /* Why the server stopped or failed. While it is ready, why its last listing failed, or NULL. */
    char *last_error;
    int64_t started_ms;
    /* What the server wants the model to know, or NULL. */
    char *instructions;
    struct mcp_tool *tools;

    /* The server has a boundary of its own, out of the reach of commands and of other servers. */
    struct host host;
    struct sandbox *sandbox;
    /* How an unconfined server was last started, and the question about a refusal. */
    struct unconfined start;
    struct call_summary summary;
    struct question question;
    char *reason;
    struct rpc rpc;
    struct watch probe;
    struct watch deadline;
    bool awaits_discovery;
    bool sent_initialize;
    /* The server once exited when it got server/discover, so it is sent `initialize` at once. */
    bool skips_probe;
    bool is_between_starts;
    struct mcp_listing listing;
};

#endif
