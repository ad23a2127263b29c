/* One MCP server, from its start through either handshake to its list of tools. */
#ifndef AGENT_MCP_SERVER_H
#define AGENT_MCP_SERVER_H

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
    struct mcp_tool *next;
    struct tool tool;
    struct mcp_server *server;
    /* What the model calls it, and what the server does. */
    char *name;
    char *own_name;
    char *description;
    json_t *schema;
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
    struct link link;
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

void mcp_server_start(struct mcp_server *server);
void mcp_server_stop(struct mcp_server *server, enum mcp_state state, const char *cause);
/* Takes `params`, and adds what the agreed version needs. */
json_int_t mcp_server_request(struct mcp_server *server, const char *method, json_t *params,
                              link_answer *answer, void *data);
void mcp_server_release(struct mcp_server *server);

/* In launch.c. */
bool mcp_launch(struct mcp_server *server, struct error *error);
/* Only a confined server follows the sandbox's settings. */
void mcp_apply_policy(struct mcp_server *server);

/* In tools.c. Takes the server's borrowed list in place of the last. */
void mcp_take_tools(struct mcp_server *server, const json_t *listed);
void mcp_free_tools(struct mcp_server *server);

#endif
