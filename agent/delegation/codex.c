/* OpenAI's Codex CLI. */
#include "agent/delegation/vendors.h"
#include "base/text.h"

static const char *error_of(const json_t *object)
{
    return json_get_text(json_object_get(object, "error"), "message");
}

static void start_call(struct vendor_turn *turn, const json_t *item)
{
    const char *id = json_get_text(item, "id");
    const char *server = json_get_text(item, "server");
    const char *tool = json_get_text(item, "tool");
    if (server && tool) {
        AUTO_FREE char *name = xformat("mcp__%s__%s", server, tool);
        vendor_turn_start_call(turn, id, name, json_object_get(item, "arguments"));
        return;
    }
    AUTO_FREE char *paths = vendor_text_of(json_object_get(item, "changes"), "path");
    AUTO_FREE char *steps = vendor_text_of(json_object_get(item, "items"), "text");
    AUTO_JSON json_t *listed = *paths || *steps ? json_text(*paths ? paths : steps) : NULL;
    vendor_turn_start_call(turn, id, json_get_text(item, "type"), listed ? listed : item);
}

static void end_call(struct vendor_turn *turn, const json_t *item)
{
    const json_t *result = json_object_get(item, "result");
    const json_t *structured = json_object_get(result, "structured_content");
    AUTO_FREE char *content = vendor_text_of(json_object_get(result, "content"), "text");
    if (!*content && json_is_object(structured))
        replace_text(&content, json_to_line(structured));
    const char *output = *content ? content : json_get_text(item, "aggregated_output");
    const char *status = json_get_text(item, "status");
    const char *failure = NULL;
    if (text_equal(status, "declined"))
        failure = "declined";
    else if (text_equal(status, "failed") || json_get_integer(item, "exit_code") || error_of(item))
        failure = "failed";
    vendor_turn_end_call(turn, json_get_text(item, "id"), error_of(item) ? error_of(item) : output,
                         failure);
}

static void take_item(struct vendor_turn *turn, const json_t *item, bool is_complete)
{
    const char *type = json_get_text(item, "type");
    if (text_equal(type, "error")) {
        vendor_turn_warn(turn, is_complete ? json_get_text(item, "message") : NULL);
    } else if (text_equal(type, "agent_message") || text_equal(type, "reasoning")) {
        vendor_turn_add_text(turn, is_complete ? json_get_text(item, "text") : NULL,
                             text_equal(type, "reasoning"));
        vendor_turn_end_message(turn);
    } else {
        start_call(turn, item);
        if (is_complete)
            end_call(turn, item);
    }
}

static void take_event(struct vendor_turn *turn, const json_t *event)
{
    const char *type = json_get_text(event, "type");
    vendor_turn_set_session(turn, json_get_text(event, "thread_id"));
    if (text_equal(type, "item.started") || text_equal(type, "item.completed"))
        take_item(turn, json_object_get(event, "item"), text_equal(type, "item.completed"));
    else if (text_equal(type, "turn.completed") || text_equal(type, "turn.failed"))
        vendor_turn_end(turn, text_equal(type, "turn.failed"), error_of(event));
    else if (text_equal(type, "error"))
        vendor_turn_warn(turn, json_get_text(event, "message"));
}

const struct vendor codex_vendor = {
    "codex",
    (const char *const[]){"exec", "--json", "--skip-git-repo-check", NULL},
    "--sandbox",
    {"read-only", "read-only", "workspace-write", "workspace-write", "danger-full-access"},
    .guarded_mode = "workspace-write",
    .effort_option = "--config=model_reasoning_effort=",
    .input_argument = "-",
    .take_event = take_event,
};
