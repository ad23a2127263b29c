/*
 * Keeps a server's list of tools current. Nothing here runs by the clock: a stream that has ended
 * is opened again when the server is next used.
 */
#ifndef AGENT_MCP_LISTING_H
#define AGENT_MCP_LISTING_H

#include "agent/mcp/rpc.h"

/* The owner sets the first group. The rest starts zeroed. */
struct mcp_listing {
    struct rpc *rpc;
    /* Gets the borrowed tools of all pages, or else NULL and the cause. */
    void (*finished)(void *data, const json_t *tools, const char *cause);
    void *data;
    /* The server does not offer to tell of changes, so dgc asks for no subscription. */
    bool is_fixed;

    bool is_on;
    /* The tools from the pages of a listing that is under way, or NULL. */
    json_t *tools;
    size_t pages;
    json_int_t request;
    int64_t started_ms;
    bool is_stale;
    bool is_subscribed;
    /* The listings since the server was last used. */
    int repeats;
};

/* Lists the tools after a handshake, and listens for changes. */
void mcp_listing_start(struct mcp_listing *listing);
/* Takes the server's word that its list has changed. */
void mcp_listing_outdate(struct mcp_listing *listing);
/* Catches up with what was missed or put off. Call it whenever the server is used. */
void mcp_listing_refresh(struct mcp_listing *listing);
/* Returns whether the server has a stream on which it can tell of a change. */
bool mcp_listing_hears_changes(const struct mcp_listing *listing);
/* Returns whether a listing began a moment ago, so that the model's next request should wait. */
bool mcp_listing_is_due(const struct mcp_listing *listing);
/* No callback follows. */
void mcp_listing_stop(struct mcp_listing *listing);

#endif
