#include "agent/mcp/listing.h"

#include "agent/mcp/protocol.h"
#include "base/loop.h"
#include "base/text.h"

enum {
    MAX_PAGES = 1000,
    MAX_TOOLS = 1000,
    /* A server that announces a change after each listing must not keep dgc busy. */
    MAX_REPEATS = 8,
    DUE_MS = 2000,
    OVERDUE_MS = 120000,
};

static void on_page(void *data, const json_t *result, const json_t *fault);

static void request_page(struct mcp_listing *listing, const char *cursor)
{
    listing->request = mcp_request(listing->rpc, "tools/list", json_pack("{ss*}", "cursor", cursor),
                                   NULL, on_page, listing);
}

static void list_if_stale(struct mcp_listing *listing)
{
    if (!listing->is_on || !listing->is_stale || listing->tools || listing->repeats >= MAX_REPEATS)
        return;
    listing->tools = json_array();
    listing->pages = 0;
    listing->is_stale = false;
    listing->repeats++;
    listing->started_ms = clock_ms();
    request_page(listing, NULL);
}

/* After a failure, the list stays stale until the server is next used. */
static void finish(struct mcp_listing *listing, const char *cause)
{
    AUTO_JSON json_t *tools = listing->tools;
    listing->tools = NULL;
    listing->finished(listing->data, cause ? NULL : tools, cause);
    if (cause)
        listing->is_stale = true;
    else
        list_if_stale(listing);
}

static void on_page(void *data, const json_t *result, const json_t *fault)
{
    struct mcp_listing *listing = data;
    const char *cursor = json_get_text(result, "nextCursor");
    json_t *page = json_object_get(result, "tools");
    bool has_no_tools = json_get_integer(fault, "code") == RPC_METHOD_NOT_FOUND;
    if (!listing->tools)
        return;
    json_array_extend(listing->tools, page);
    if (fault && !has_no_tools)
        finish(listing, json_get_text(fault, "message"));
    else if (page && !json_is_null(page) && !json_is_array(page))
        finish(listing, "its answer to tools/list holds no list");
    else if (json_array_size(listing->tools) > MAX_TOOLS || ++listing->pages > MAX_PAGES)
        finish(listing, "its list is over the limit of 1,000 tools or pages");
    else if (cursor)
        request_page(listing, cursor);
    else
        finish(listing, NULL);
}

static void on_subscription_end(void *data, const json_t *result, const json_t *fault)
{
    (void)result;
    struct mcp_listing *listing = data;
    listing->is_subscribed = false;
    if (json_get_integer(fault, "code") == RPC_METHOD_NOT_FOUND)
        listing->is_fixed = true;
}

/* Returns true if it had to begin, so that a change may have been missed. */
static bool listen_for_changes(struct mcp_listing *listing)
{
    struct rpc *rpc = listing->rpc;
    if (!text_equal(rpc->version, MCP_NEWEST))
        return rpc->transport->listen(rpc->link);
    if (listing->is_subscribed || listing->is_fixed)
        return false;
    listing->is_subscribed = true;
    mcp_request(rpc, "subscriptions/listen",
                json_pack("{s{sb}}", "notifications", "toolsListChanged", true), NULL,
                on_subscription_end, listing);
    return true;
}

void mcp_listing_start(struct mcp_listing *listing)
{
    listing->is_on = true;
    listen_for_changes(listing);
    mcp_listing_outdate(listing);
}

void mcp_listing_outdate(struct mcp_listing *listing)
{
    listing->is_stale = true;
    list_if_stale(listing);
}

void mcp_listing_refresh(struct mcp_listing *listing)
{
    if (listing->tools && clock_ms() - listing->started_ms > OVERDUE_MS) {
        rpc_cancel(listing->rpc, listing->request, "timed out");
        finish(listing, "it did not list its tools in two minutes");
    }
    listing->repeats = 0;
    if (listen_for_changes(listing))
        listing->is_stale = true;
    list_if_stale(listing);
}

bool mcp_listing_hears_changes(const struct mcp_listing *listing)
{
    const struct rpc *rpc = listing->rpc;
    return text_equal(rpc->version, MCP_NEWEST) ? !listing->is_fixed : !rpc->offers_no_stream;
}

bool mcp_listing_is_due(const struct mcp_listing *listing)
{
    return listing->tools && clock_ms() - listing->started_ms < DUE_MS;
}

void mcp_listing_stop(struct mcp_listing *listing)
{
    json_release(&listing->tools);
    listing->is_on = false;
    listing->repeats = 0;
}
