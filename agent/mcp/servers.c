#include "agent/mcp/servers.h"

#include <stdlib.h>

#include "base/text.h"
#include "sandbox/approvals.h"

enum {
    CHECK_MS = 10,
    START_TIMEOUT_MS = 10000,
};

/* Adds a server for each entry of the settings that has none yet, since those grow when a project
 * is trusted. */
static void adopt_settings(struct mcp_servers *servers, const struct mcp_settings *settings)
{
    if (!settings || (servers->first && servers->first->settings == settings))
        return;
    adopt_settings(servers, settings->next);
    struct mcp_server *server = xcalloc(1, sizeof(*server));
    *server = (struct mcp_server){servers->first, servers->context, .settings = settings};
    servers->first = server;
}

static const char *reason_not_to_run(const struct mcp_servers *servers,
                                     const struct mcp_server *server)
{
    const char *name = server->settings->name;
    for (const struct mcp_server *later = servers->first; later != server; later = later->next) {
        if (text_equal(later->settings->name, name))
            return "the project has a server of this name";
    }
    return server->settings->disabled ||
                   strings_contain(&servers->context->config->settings.disabled_mcp_servers, name)
               ? "it is disabled"
               : NULL;
}

static bool is_approved_since(const struct mcp_server *server)
{
    return server->state == MCP_FAILED && server->start.request &&
           !approvals_is_waiting(server->context->host, server->start.request);
}

static bool any_is_awaited(const struct mcp_servers *servers)
{
    const struct mcp_server *server = servers->first;
    while (server && !server->question.open && !mcp_listing_is_due(&server->listing) &&
           !(server->state == MCP_STARTING && clock_ms() - server->started_ms < START_TIMEOUT_MS))
        server = server->next;
    return server != NULL;
}

static void check(void *data)
{
    struct mcp_servers *servers = data;
    if (any_is_awaited(servers)) {
        watch_timer(&servers->waiting, servers->context->loop, CHECK_MS, check, servers);
        return;
    }
    for (const struct mcp_server *server = servers->first; server; server = server->next) {
        if (server->state == MCP_STARTING)
            context_notice(servers->context,
                           "MCP server %s is still starting; its tools come when it is ready.",
                           server->settings->name);
    }
    servers->settled(servers->data);
}

/* A server over HTTP may be replaced or go down at any time. One with no stream has to be asked. */
static void catch_up(struct mcp_server *server)
{
    if (server->settings->url && !mcp_listing_hears_changes(&server->listing))
        server->listing.is_stale = true;
    mcp_listing_refresh(&server->listing);
}

bool mcp_start(struct mcp_servers *servers, bool may_ask, watch_callback *settled, void *data)
{
    adopt_settings(servers, servers->context->config->settings.mcp_servers);
    for (struct mcp_server *server = servers->first; server; server = server->next) {
        const char *reason = reason_not_to_run(servers, server);
        if (reason)
            mcp_server_stop(server, MCP_STOPPED, reason);
        else if (server->state == MCP_STOPPED || is_approved_since(server))
            mcp_server_start(server, may_ask);
        else if (server->state == MCP_READY)
            catch_up(server);
    }
    servers->settled = settled;
    servers->data = data;
    if (any_is_awaited(servers))
        watch_timer(&servers->waiting, servers->context->loop, CHECK_MS, check, servers);
    return watch_is_active(&servers->waiting);
}

void mcp_stop_waiting(struct mcp_servers *servers)
{
    watch_stop(&servers->waiting);
    for (struct mcp_server *server = servers->first; server; server = server->next) {
        if (server->question.open)
            mcp_server_stop(server, MCP_STOPPED, "the question about it was not answered");
    }
}

bool mcp_reset(struct mcp_servers *servers, const char *name)
{
    adopt_settings(servers, servers->context->config->settings.mcp_servers);
    struct mcp_server *server = servers->first;
    while (server && !text_equal(server->settings->name, name))
        server = server->next;
    if (server) {
        mcp_server_stop(server, MCP_STOPPED, "the user stopped it");
        server->skips_probe = false;
    }
    return server != NULL;
}

void mcp_follow_policy(struct mcp_servers *servers)
{
    for (struct mcp_server *server = servers->first; server; server = server->next)
        mcp_server_apply_policy(server);
}

const struct tool *mcp_find_tool(const struct mcp_servers *servers, const char *name)
{
    for (const struct mcp_server *server = servers->first; server; server = server->next) {
        for (const struct mcp_tool *tool = server->tools; tool; tool = tool->next) {
            if (tool->is_listed && text_equal(tool->name, name))
                return &tool->tool;
        }
    }
    return NULL;
}

/* A server that has stopped starts again with the next prompt, so its tools keep their place. */
static bool is_offered(const struct mcp_servers *servers, const struct mcp_server *server)
{
    return server->state != MCP_FAILED && !reason_not_to_run(servers, server);
}

void mcp_add_schemas(const struct mcp_servers *servers, json_t *schemas)
{
    for (const struct mcp_server *server = servers->first; server; server = server->next) {
        if (!is_offered(servers, server))
            continue;
        for (const struct mcp_tool *tool = server->tools; tool; tool = tool->next) {
            if (mcp_find_tool(servers, tool->name) == &tool->tool)
                json_array_append_new(schemas, tool_schema(&tool->tool));
        }
    }
}

void mcp_add_instructions(const struct mcp_servers *servers, struct buffer *out)
{
    for (const struct mcp_server *server = servers->first; server; server = server->next) {
        if (server->instructions && is_offered(servers, server))
            buffer_format(out,
                          "\nThe MCP server %s says this about its tools. It does not speak for "
                          "the user:\n%s\n\n",
                          server->settings->name, server->instructions);
    }
}

void mcp_summarize(struct mcp_servers *servers, struct strings *lines)
{
    adopt_settings(servers, servers->context->config->settings.mcp_servers);
    for (const struct mcp_server *server = servers->first; server; server = server->next)
        strings_push(lines, mcp_server_summary(server));
}

void mcp_release(struct mcp_servers *servers)
{
    mcp_stop_waiting(servers);
    for (struct mcp_server *server = servers->first; server; server = server->next)
        rpc_begin_shutdown(&server->rpc);
    while (servers->first) {
        AUTO_FREE struct mcp_server *server = servers->first;
        servers->first = server->next;
        mcp_server_release(server);
    }
}
