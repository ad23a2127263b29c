#include "agent/mcp/headers.h"

#include "agent/mcp/rpc.h"
#include "base/base64.h"
#include "base/text.h"
#include "base/variables.h"

/* libcurl drops a header that has nothing after its colon, and sends "Name;" as an empty one. */
static void add_line(struct strings *lines, const char *name, const char *value)
{
    strings_format(lines, "%s%s%s", name, *value ? ": " : ";", value);
}

/* A text that a header would not carry unchanged goes as base64. */
static void add_encoded(struct strings *lines, const char *name, const json_t *value)
{
    AUTO_FREE char *text = json_as_text(value);
    AUTO_FREE char *trimmed = text_trimmed(text);
    if (mcp_is_header_value(text) && text_equal(text, trimmed) &&
        !(text_after(text, "=?base64?") && text_ends_with(text, "?="))) {
        add_line(lines, name, text);
        return;
    }
    AUTO(buffer) bytes = {0};
    AUTO(buffer) encoded = {0};
    buffer_add_text(&bytes, text);
    base64_encode(&encoded, &bytes);
    strings_format(lines, "%s: =?base64?%s?=", name, buffer_text(&encoded));
}

static bool belongs_to_transport(const char *name)
{
    static const char *const names[] = {
        "accept",   "content-type",   "content-length",       "transfer-encoding", "last-event-id",
        "mcp-name", "mcp-session-id", "mcp-protocol-version", "mcp-method",        NULL};
    AUTO_FREE char *lowered = text_lowered(name);
    return text_in(lowered, names);
}

void mcp_add_headers(struct strings *lines, const struct mcp_settings *settings,
                     const json_t *message, const char *version, const char *session)
{
    const char *method = json_get_text(message, "method");
    const json_t *params = json_object_get(message, "params");
    const char *stated =
        json_get_text(json_object_get(params, "_meta"), MCP_META "protocolVersion");
    for (size_t i = 0; i < settings->headers.count; i++) {
        AUTO_FREE char *name = variable_name(settings->headers.items[i]);
        if (!belongs_to_transport(name))
            add_line(lines, name, variable_value(settings->headers.items[i]));
    }
    add_line(lines, "Accept", "application/json, text/event-stream");
    if (stated) {
        add_line(lines, "MCP-Protocol-Version", stated);
        add_line(lines, "Mcp-Method", method);
        if (json_get_text(params, "name"))
            add_encoded(lines, "Mcp-Name", json_object_get(params, "name"));
        return;
    }
    if (version)
        add_line(lines, "MCP-Protocol-Version", version);
    if (session)
        add_line(lines, "Mcp-Session-Id", session);
}

bool mcp_add_argument_headers(struct strings *lines, const json_t *schema, const json_t *arguments)
{
    const char *key = NULL;
    json_t *property = NULL;
    json_object_foreach (json_object_get(schema, "properties"), key, property) {
        const char *mark = json_get_text(property, "x-mcp-header");
        const json_t *value = json_object_get(arguments, key);
        if ((mark && !mcp_is_header_name(mark)) ||
            !mcp_add_argument_headers(lines, property, value))
            return false;
        if (mark && (json_is_string(value) || json_is_number(value) || json_is_boolean(value))) {
            AUTO_FREE char *name = xformat("Mcp-Param-%s", mark);
            add_encoded(lines, name, value);
        }
    }
    return true;
}
