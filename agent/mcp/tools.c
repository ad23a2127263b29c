#include "agent/mcp/tools.h"

#include <stdlib.h>
#include <string.h>

#include "agent/history/images.h"
#include "agent/jobs/background.h"
#include "agent/mcp/headers.h"
#include "agent/mcp/protocol.h"
#include "base/base64.h"
#include "base/file.h"
#include "base/sha256.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/unicode.h"

#define PLAIN SHELL_NAME_CHARACTERS "-"

enum {
    MAX_NAME = 64,
    DIGEST_LENGTH = 8,
    MAX_DESCRIPTION = 4000,
    CHECK_MS = 5,
};

struct mcp_call {
    struct mcp_server *server;
    struct tool_use *use;
    /* The id of the request, or 0 once that is over. */
    json_int_t id;
};

/* A string may hold NUL, so it is added by its length. */
static void add_string(struct tool_use *use, const json_t *string)
{
    excerpt_add(&use->output, json_string_value(string), json_string_length(string));
    excerpt_add(&use->output, "\n", 1);
}

/* The server's word on the type is not passed on, since a service refuses a wrong one. */
static void add_image(struct tool_use *use, const char *data)
{
    AUTO(buffer) bytes = {0};
    AUTO(error) error = {0};
    AUTO_FREE char *words = NULL;
    if (data && base64_decode(&bytes, data))
        words = images_add(&use->result.images, &bytes, &error);
    else
        error_set(&error, "its data is not base64");
    AUTO_JSON json_t *line = words ? json_sprintf("[%s]", words)
                                   : json_sprintf("[image: not shown, because %s]", error.message);
    add_string(use, line);
}

static void add_content(struct tool_use *use, const json_t *item)
{
    const json_t *resource = json_object_get(item, "resource");
    const json_t *text = json_object_get(resource ? resource : item, "text");
    const char *type = json_get_text(item, "type");
    const char *uri = json_get_text(resource ? resource : item, "uri");
    const char *media_type = json_get_text(resource, "mimeType");
    if (text_equal(type, "image") || (!text && media_type && text_after(media_type, "image/"))) {
        add_image(use, resource ? json_get_text(resource, "blob") : json_get_text(item, "data"));
        return;
    }
    AUTO_JSON json_t *mention =
        json_sprintf("[%s: %s]", type ? type : "content", uri ? uri : "not shown");
    add_string(use, json_is_string(text) ? text : mention);
}

/* A call may have changed the server's tools, which the model's next request should then list. */
static void finish_after_listing(void *data)
{
    const struct mcp_call *call = data;
    struct tool_use *use = call->use;
    if (mcp_listing_is_due(&call->server->listing))
        watch_timer(&use->timer, use->context->loop, CHECK_MS, finish_after_listing, data);
    else
        use->finished(use->data);
}

static void end_call(struct mcp_call *call, const char *failure)
{
    struct tool_use *use = call->use;
    call->id = 0;
    excerpt_write(&use->output, &use->result.text);
    if (use->result.text.length)
        context_emit(use->context, (struct event){EVENT_CALL_OUTPUT, use->result.text.data,
                                                  .call = use->summary});
    use->result.failed = failure != NULL;
    use->result.summary = failure ? text_first_line(failure, KIB) : xstrdup("done");
    buffer_format(&use->result.text, "[%s]", use->result.summary);
    watch_timer(&use->timer, use->context->loop, 0, finish_after_listing, call);
}

static void on_result(void *data, const json_t *result, const json_t *fault)
{
    struct mcp_call *call = data;
    const json_t *content = json_object_get(result, "content");
    const json_t *structured = json_object_get(result, "structuredContent");
    for (size_t i = 0; i < json_array_size(content); i++)
        add_content(call->use, json_array_get(content, i));
    if (structured && !json_array_size(content)) {
        AUTO_FREE char *text = json_to_line(structured);
        excerpt_add(&call->use->output, text, strlen(text));
    }
    if (fault)
        end_call(call, json_get_text(fault, "message"));
    else if (text_equal(json_get_text(result, "resultType"), "input_required"))
        end_call(call, "the server needs input from the user, which dgc cannot give it");
    else
        end_call(call, json_is_true(json_object_get(result, "isError"))
                           ? "the tool reports an error"
                           : NULL);
}

static void abandon(struct mcp_call *call, const char *why)
{
    if (!call->id)
        return;
    rpc_cancel(&call->server->rpc, call->id, why);
    end_call(call, why);
}

static void on_timeout(void *data)
{
    abandon(data, "timed out; the server may still be at work");
}

static void cancel(void *state)
{
    struct mcp_call *call = state;
    struct tool_use *use = call->use;
    abandon(call, "interrupted; the server may still be at work");
    /* An interrupt does not wait for the list of tools. */
    if (watch_is_active(&use->timer))
        watch_timer(&use->timer, use->context->loop, 0, use->finished, use->data);
}

static void release(void *state)
{
    AUTO_FREE struct mcp_call *call = state;
    rpc_cancel(&call->server->rpc, call->id, "dgc is ending");
}

static enum tool_progress start(struct tool_use *use, struct error *error)
{
    const struct mcp_tool *tool = (const struct mcp_tool *)use->tool;
    struct mcp_server *server = tool->server;
    if (server->state != MCP_READY) {
        error_set(error, "the server %s is not running; it starts again with the next prompt",
                  server->settings->name);
        return TOOL_FAILED;
    }
    struct mcp_call *call = xcalloc(1, sizeof(*call));
    use->state = call;
    use->output.limit = MAX_TOOL_OUTPUT;
    call->server = server;
    call->use = use;
    AUTO(strings) headers = {0};
    if (text_equal(server->rpc.version, MCP_NEWEST))
        mcp_add_argument_headers(&headers, tool->tool.server_schema, use->arguments);
    mcp_listing_refresh(&server->listing);
    call->id =
        mcp_request(&server->rpc, "tools/call",
                    json_pack("{ss sO}", "name", tool->own_name, "arguments", use->arguments),
                    &headers, on_result, call);
    if (server->settings->timeout > 0)
        watch_timer(&use->timer, use->context->loop, (int64_t)(server->settings->timeout * 1000),
                    on_timeout, call);
    return TOOL_WAITING;
}

/* A name that had to change, or could be another server's, ends in a digest, so that no name
 * depends on what else is listed. The caller frees the result. */
static char *name_for_model(const char *server, const char *tool)
{
    AUTO_FREE char *name = xformat("mcp__%s__%s", server, tool);
    if (!name[strspn(name, PLAIN)] && strlen(name) <= MAX_NAME && !strstr(server, "__") &&
        !text_ends_with(server, "_"))
        return take_text(&name);
    AUTO_FREE char *both = xformat("%s\n%s", server, tool);
    AUTO_FREE char *digest = sha256_hex(both, strlen(both));
    for (char *at = name; *(at += strspn(at, PLAIN));)
        *at = '_';
    return xformat("%.*s_%.*s", MAX_NAME - DIGEST_LENGTH - 1, name, DIGEST_LENGTH, digest);
}

static struct mcp_tool *find_or_add(struct mcp_server *server, const char *own_name)
{
    static const struct parameter unchecked[] = {{0}};
    struct mcp_tool **place = &server->tools;
    while (*place && !text_equal((*place)->own_name, own_name))
        place = &(*place)->next;
    if (*place)
        return *place;
    struct mcp_tool *tool = *place = xcalloc(1, sizeof(*tool));
    tool->server = server;
    tool->own_name = xstrdup(own_name);
    tool->name = name_for_model(server->settings->name, own_name);
    tool->tool = (struct tool){
        .name = tool->name,
        .rule_name = tool->name,
        .action = ACTION_RUN,
        .parameters = unchecked,
        .start = start,
        .cancel = cancel,
        .release = release,
        .server = server->settings,
        .server_tool = tool->own_name,
    };
    return tool;
}

/* Some endpoints refuse the whole request over "$schema", or over an object without properties. */
static json_t *portable_schema(const json_t *given)
{
    json_t *schema = json_is_object(given) ? json_deep_copy(given) : json_object();
    json_object_del(schema, "$schema");
    json_set_text(schema, "type", "object");
    json_ensure(schema, "properties", JSON_OBJECT);
    return schema;
}

static bool can_be_called(const struct mcp_server *server, const json_t *entry)
{
    AUTO(strings) none = {0};
    const char *name = json_get_text(entry, "name");
    if (text_is_empty(name)) {
        context_notice_once(server->context, "MCP server %s: a tool with no name is left out.",
                            server->settings->name);
        return false;
    }
    if (!server->settings->url || !text_equal(server->rpc.version, MCP_NEWEST) ||
        mcp_add_argument_headers(&none, json_object_get(entry, "inputSchema"), NULL))
        return true;
    context_notice_once(
        server->context,
        "MCP server %s: the tool %.128s is left out, as its x-mcp-header names no header.",
        server->settings->name, name);
    return false;
}

void mcp_take_tools(struct mcp_server *server, const json_t *listed)
{
    for (struct mcp_tool *tool = server->tools; tool; tool = tool->next)
        tool->is_listed = false;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *entry = json_array_get(listed, i);
        const char *description = json_get_text(entry, "description");
        if (!can_be_called(server, entry))
            continue;
        struct mcp_tool *tool = find_or_add(server, json_get_text(entry, "name"));
        replace_text(&tool->description,
                     description ? xstrndup(description, utf8_prefix(description, MAX_DESCRIPTION))
                                 : xstrdup(""));
        /* The same schema in another order would cost the model's cache and its signed thinking. */
        AUTO_JSON json_t *schema = portable_schema(json_object_get(entry, "inputSchema"));
        if (!json_equal(schema, tool->tool.server_schema)) {
            json_decref(tool->tool.server_schema);
            tool->tool.server_schema = json_incref(schema);
        }
        tool->tool.description = tool->description;
        tool->is_listed = true;
    }
}

void mcp_free_tools(struct mcp_server *server)
{
    while (server->tools) {
        struct mcp_tool *tool = server->tools;
        server->tools = tool->next;
        free(tool->name);
        free(tool->own_name);
        free(tool->description);
        json_decref(tool->tool.server_schema);
        free(tool);
    }
}
