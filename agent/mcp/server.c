#include "agent/mcp/server.h"

#include "agent/mcp/launch.h"
#include "agent/mcp/protocol.h"
#include "agent/mcp/tools.h"
#include "base/text.h"
#include "sandbox/approvals.h"

enum {
    PROBE_MS = 1000,
    START_MS = 120000,
    MAX_PAGES = 1000,
    MAX_TOOLS = 1000,
};

/* The versions that start with `initialize`, newest first. */
static const char *const handshake_versions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                 "2024-11-05"};

static void list_tools(struct mcp_server *server, const char *cursor);

static void record_end(struct mcp_server *server, enum mcp_state state, const char *cause)
{
    server->state = state;
    replace_text(&server->last_error, xstrdup(cause));
    question_withdraw(&server->question);
    watch_stop(&server->probe);
    watch_stop(&server->deadline);
    json_release(&server->listing);
}

void mcp_server_stop(struct mcp_server *server, enum mcp_state state, const char *cause)
{
    record_end(server, state, cause);
    rpc_close(&server->rpc, cause);
}

static void close_rpc(void *data)
{
    struct mcp_server *server = data;
    rpc_close(&server->rpc, server->last_error);
}

static bool is_running(const struct mcp_server *server)
{
    return (server->state == MCP_STARTING && !server->is_between_starts) ||
           server->state == MCP_READY;
}

static void fail(void *data, const char *cause)
{
    struct mcp_server *server = data;
    if (!is_running(server))
        return;
    record_end(server, server->state == MCP_READY ? MCP_STOPPED : MCP_FAILED, cause);
    const char *note = server->start.request ? NULL : server->start.note;
    context_notice(server->context, "MCP server %s: %s%s%s", server->settings->name, cause,
                   note ? "\n" : "", note ? note : "");
    watch_timer(&server->deadline, server->context->loop, 0, close_rpc, server);
}

static void start_again(void *data)
{
    mcp_server_start(data, false);
}

/* Some older servers exit when the first request is not `initialize`. */
static void on_end(void *data, const char *cause)
{
    struct mcp_server *server = data;
    if (server->state != MCP_STARTING || server->version || server->skips_probe) {
        fail(server, cause);
        return;
    }
    server->skips_probe = server->is_between_starts = true;
    watch_timer(&server->probe, server->context->loop, 0, start_again, server);
}

static void on_page(void *data, const json_t *result, const json_t *fault)
{
    struct mcp_server *server = data;
    const char *cursor = json_get_text(result, "nextCursor");
    bool has_no_tools = json_get_integer(fault, "code") == RPC_METHOD_NOT_FOUND;
    if (!is_running(server))
        return;
    json_array_extend(server->listing, json_object_get(result, "tools"));
    if (fault && !has_no_tools) {
        fail(server, json_get_text(fault, "message"));
    } else if (json_array_size(server->listing) > MAX_TOOLS || ++server->pages > MAX_PAGES) {
        fail(server, "its list is over the limit of 1,000 tools or pages");
    } else if (cursor) {
        list_tools(server, cursor);
    } else {
        mcp_take_tools(server, server->listing);
        json_release(&server->listing);
        watch_stop(&server->deadline);
        server->state = MCP_READY;
        if (server->list_is_stale)
            list_tools(server, NULL);
    }
}

static void list_tools(struct mcp_server *server, const char *cursor)
{
    if (!cursor) {
        server->listing = json_array();
        server->pages = 0;
        server->list_is_stale = false;
    }
    mcp_request(server, "tools/list", json_pack("{ss*}", "cursor", cursor), on_page, server);
}

static void on_notification(void *data, const char *method)
{
    struct mcp_server *server = data;
    if (!text_equal(method, "notifications/tools/list_changed"))
        return;
    server->list_is_stale = true;
    if (server->state == MCP_READY && !server->listing)
        list_tools(server, NULL);
}

static void on_initialized(void *data, const json_t *result, const json_t *fault)
{
    struct mcp_server *server = data;
    const char *version = json_get_text(result, "protocolVersion");
    if (server->version || !is_running(server))
        return;
    for (size_t i = 0; i < COUNT_OF(handshake_versions); i++) {
        if (text_equal(version, handshake_versions[i]))
            server->version = handshake_versions[i];
    }
    if (!server->version) {
        AUTO_FREE char *unknown = xformat("it speaks version %.40s of MCP, which dgc does not",
                                          version ? version : "(none)");
        fail(server, fault ? json_get_text(fault, "message") : unknown);
        return;
    }
    rpc_notify(&server->rpc, "notifications/initialized", NULL);
    list_tools(server, NULL);
}

static void send_initialize(struct mcp_server *server, const char *version)
{
    if (!server->sent_initialize)
        rpc_request(&server->rpc, "initialize",
                    json_pack("{ss s{} so}", "protocolVersion", version, "capabilities",
                              "clientInfo", mcp_client_info()),
                    on_initialized, server);
    server->sent_initialize = true;
}

/* An older server may ignore the probe. A newer one that is only slow still answers it first. */
static void on_probe_timeout(void *data)
{
    send_initialize(data, handshake_versions[0]);
}

static bool has_version(const json_t *versions, const char *version)
{
    for (size_t i = 0; i < json_array_size(versions); i++) {
        if (text_equal(json_string_value(json_array_get(versions, i)), version))
            return true;
    }
    return false;
}

static void on_discovery(void *data, const json_t *result, const json_t *fault)
{
    struct mcp_server *server = data;
    const json_t *versions = result ? json_object_get(result, "supportedVersions")
                                    : json_object_get(json_object_get(fault, "data"), "supported");
    if (server->version || !is_running(server))
        return;
    watch_stop(&server->probe);
    if (has_version(versions, MCP_NEWEST)) {
        server->version = MCP_NEWEST;
        list_tools(server, NULL);
        return;
    }
    size_t index = 0;
    while (index < COUNT_OF(handshake_versions) &&
           !has_version(versions, handshake_versions[index]))
        index++;
    send_initialize(server, handshake_versions[index % COUNT_OF(handshake_versions)]);
}

static void on_deadline(void *data)
{
    fail(data, "it was not ready after two minutes");
}

static void on_answer(void *data, enum answer answer)
{
    struct mcp_server *server = data;
    AUTO(error) error = {0};
    if (answer == ANSWER_DENY)
        fail(server, "you did not let it start; /mcp restart tries again");
    else if (!approvals_grant(server->context->host, server->start.request, &error))
        fail(server, error.message);
    else
        mcp_server_start(server, true);
}

static void ask_to_start(struct mcp_server *server)
{
    replace_text(&server->reason,
                 xformat("it starts with all your rights, and %s; yes holds until that changes",
                         server->start.doubt));
    server->summary =
        (struct call_summary){.tool = "MCP server", .subject = server->settings->name};
    server->question = (struct question){server->context, &server->summary, server->reason,
                                         on_answer, .data = server};
    question_ask(&server->question);
}

void mcp_server_start(struct mcp_server *server, bool may_ask)
{
    struct loop *loop = server->context->loop;
    AUTO(error) error = {0};
    mcp_server_stop(server, MCP_STOPPED, "the server was started again");
    server->state = MCP_STARTING;
    server->started_ms = clock_ms();
    server->version = NULL;
    server->sent_initialize = server->is_between_starts = false;
    server->rpc.notified = on_notification;
    server->rpc.ended = on_end;
    server->rpc.data = server;
    if (!mcp_launch(server, &error)) {
        if (may_ask && server->start.request)
            ask_to_start(server);
        else
            fail(server, error.message);
        return;
    }
    if (!server->skips_probe)
        rpc_request(&server->rpc, "server/discover", mcp_with_meta(json_object()), on_discovery,
                    server);
    watch_timer(&server->probe, loop, server->skips_probe ? 0 : PROBE_MS, on_probe_timeout, server);
    watch_timer(&server->deadline, loop, START_MS, on_deadline, server);
}

void mcp_server_apply_policy(struct mcp_server *server)
{
    AUTO(policy) policy = {0};
    mcp_make_policy(server, &policy);
    if (!server->sandbox || policy_equal(&policy, sandbox_policy(server->sandbox)))
        return;
    if (server->state != MCP_STOPPED)
        mcp_server_stop(server, MCP_STOPPED, "the sandbox changed");
    sandbox_set_policy(server->sandbox, &policy);
}

void mcp_server_release(struct mcp_server *server)
{
    rpc_shut_down(&server->rpc);
    mcp_server_stop(server, MCP_STOPPED, "dgc is ending");
    sandbox_free(server->sandbox);
    host_release(&server->host);
    unconfined_release(&server->start);
    free_pointer(&server->reason);
    mcp_free_tools(server);
    free_pointer(&server->last_error);
}
