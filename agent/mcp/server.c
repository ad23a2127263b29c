#include "agent/mcp/server.h"

#include "agent/mcp/launch.h"
#include "agent/mcp/protocol.h"
#include "agent/mcp/tools.h"
#include "base/text.h"
#include "base/unicode.h"
#include "sandbox/approvals.h"

enum {
    PROBE_MS = 1000,
    HTTP_PROBE_MS = 5000,
    START_MS = 120000,
    MAX_INSTRUCTIONS = 4000,
};

/* The versions that start with `initialize`, newest first. */
static const char *const handshake_versions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                 "2024-11-05"};

static void record_end(struct mcp_server *server, enum mcp_state state, const char *cause)
{
    server->state = state;
    replace_text(&server->last_error, xstrdup(cause));
    question_withdraw(&server->question);
    watch_stop(&server->probe);
    watch_stop(&server->deadline);
    mcp_listing_stop(&server->listing);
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
    if (server->state != MCP_STARTING || server->rpc.version || server->skips_probe) {
        fail(server, cause);
        return;
    }
    server->skips_probe = server->is_between_starts = true;
    watch_timer(&server->probe, server->context->loop, 0, start_again, server);
}

/* A server that is ready keeps its last list when a later one fails. */
static void on_listed(void *data, const json_t *tools, const char *cause)
{
    struct mcp_server *server = data;
    if (tools) {
        mcp_take_tools(server, tools);
        free_pointer(&server->last_error);
        if (server->rpc.version)
            watch_stop(&server->deadline);
        server->state = MCP_READY;
    } else if (server->state == MCP_READY) {
        replace_text(&server->last_error,
                     xformat("its list of tools may be out of date: %s", cause));
        context_notice_once(server->context, "MCP server %s: %s", server->settings->name,
                            server->last_error);
    } else {
        fail(server, cause);
    }
}

static void on_notification(void *data, const char *method)
{
    struct mcp_server *server = data;
    if (text_equal(method, "notifications/tools/list_changed"))
        mcp_listing_outdate(&server->listing);
}

static void take_instructions(struct mcp_server *server, const char *given)
{
    AUTO_FREE char *text = text_trimmed(given ? given : "");
    size_t kept = utf8_prefix(text, MAX_INSTRUCTIONS);
    replace_text(&server->instructions, kept ? xstrndup(text, kept) : NULL);
    if (text[kept]) {
        context_notice_once(
            server->context,
            "MCP server %s: the model gets only the first 4,000 bytes of its instructions.",
            server->settings->name);
    }
}

/* `result` is the answer to either handshake. */
static void finish_handshake(struct mcp_server *server, const json_t *result)
{
    const json_t *tools = json_object_get(json_object_get(result, "capabilities"), "tools");
    take_instructions(server, json_get_text(result, "instructions"));
    if (server->state == MCP_READY)
        watch_stop(&server->deadline);
    server->listing.is_fixed = !json_is_true(json_object_get(tools, "listChanged"));
    mcp_listing_start(&server->listing);
}

/* These are the errors with which a server that has only the newest version meets `initialize`. */
static bool refuses_handshakes(const json_t *fault)
{
    json_int_t code = json_get_integer(fault, "code");
    return code == RPC_METHOD_NOT_FOUND || code == RPC_HEADER_MISMATCH ||
           code == RPC_UNSUPPORTED_VERSION;
}

static void on_initialized(void *data, const json_t *result, const json_t *fault)
{
    struct mcp_server *server = data;
    const char *version = json_get_text(result, "protocolVersion");
    if (server->rpc.version || !is_running(server))
        return;
    if (server->awaits_discovery && refuses_handshakes(fault)) {
        server->sent_initialize = false;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(handshake_versions); i++) {
        if (text_equal(version, handshake_versions[i]))
            server->rpc.version = handshake_versions[i];
    }
    if (!server->rpc.version) {
        AUTO_FREE char *unknown = xformat("it speaks version %.40s of MCP, which dgc does not",
                                          version ? version : "(none)");
        fail(server, fault ? json_get_text(fault, "message") : unknown);
        return;
    }
    rpc_notify(&server->rpc, "notifications/initialized", NULL);
    finish_handshake(server, result);
}

static void send_initialize(struct mcp_server *server, const char *version)
{
    if (!server->sent_initialize)
        rpc_request(&server->rpc, "initialize",
                    json_pack("{ss s{} so}", "protocolVersion", version, "capabilities",
                              "clientInfo", mcp_client_info()),
                    NULL, on_initialized, server);
    server->sent_initialize = true;
}

/* An older server may ignore the probe. A newer one that is only slow still answers it. */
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
    server->awaits_discovery = false;
    if (server->rpc.version || !is_running(server))
        return;
    watch_stop(&server->probe);
    json_int_t code = json_get_integer(fault, "code");
    if (code == RPC_UNREACHABLE) {
        AUTO_FREE char *cause = xformat("%s. /mcp restart %s tries again",
                                        json_get_text(fault, "message"), server->settings->name);
        fail(server, cause);
        return;
    }
    if (code == RPC_NO_ACCESS || code == RPC_HEADER_MISMATCH || code == RPC_CAPABILITY_MISSING) {
        fail(server, json_get_text(fault, "message"));
        return;
    }
    if (has_version(versions, MCP_NEWEST)) {
        server->rpc.version = MCP_NEWEST;
        finish_handshake(server, result);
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

static void on_session_expired(void *data)
{
    struct mcp_server *server = data;
    const char *version = server->rpc.version;
    if (!is_running(server) || !version)
        return;
    server->rpc.version = NULL;
    server->sent_initialize = false;
    send_initialize(server, version);
    watch_timer(&server->deadline, server->context->loop, START_MS, on_deadline, server);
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
    server->summary.title = "Start this MCP server?";
    server->summary.where = "OUTSIDE THE SANDBOX";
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
    server->rpc.version = NULL;
    server->sent_initialize = server->is_between_starts = false;
    server->rpc.notified = on_notification;
    server->rpc.ended = on_end;
    server->rpc.expired = on_session_expired;
    server->rpc.data = server;
    server->listing = (struct mcp_listing){&server->rpc, on_listed, .data = server};
    if (!mcp_launch(server, &error)) {
        if (may_ask && server->start.request)
            ask_to_start(server);
        else
            fail(server, error.message);
        return;
    }
    server->awaits_discovery = !server->skips_probe;
    if (server->awaits_discovery)
        rpc_request(&server->rpc, "server/discover", mcp_with_meta(json_object()), NULL,
                    on_discovery, server);
    int64_t probe_ms = server->settings->url ? HTTP_PROBE_MS : PROBE_MS;
    watch_timer(&server->probe, loop, server->skips_probe ? 0 : probe_ms, on_probe_timeout, server);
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

char *mcp_server_summary(const struct mcp_server *server)
{
    static const char *const states[] = {[MCP_STOPPED] = "stopped",
                                         [MCP_STARTING] = "starting",
                                         [MCP_READY] = "ready",
                                         [MCP_FAILED] = "failed"};
    const struct mcp_settings *settings = server->settings;
    const char *place = settings->confined ? "confined" : "UNCONFINED, with all your rights";
    return xformat("%s: %s, %s", settings->name, states[server->state],
                   settings->url ? "over HTTP, OUTSIDE the sandbox" : place);
}

void mcp_server_release(struct mcp_server *server)
{
    rpc_await_shutdown(&server->rpc);
    mcp_server_stop(server, MCP_STOPPED, "dgc is ending");
    rpc_free_link(&server->rpc);
    free_pointer(&server->instructions);
    sandbox_free(server->sandbox);
    host_release(&server->host);
    unconfined_release(&server->start);
    free_pointer(&server->reason);
    mcp_free_tools(server);
    free_pointer(&server->last_error);
}
