/* Claude Code's CLI. */
#include "agent/delegation/vendors.h"
#include "base/text.h"

static void take_block(struct vendor_turn *turn, const json_t *block, bool is_own)
{
    const char *type = json_get_text(block, "type");
    AUTO_FREE char *output = vendor_text_of(json_object_get(block, "content"), "text");
    if (text_equal(type, "tool_use"))
        vendor_turn_start_call(turn, json_get_text(block, "id"), json_get_text(block, "name"),
                               json_object_get(block, "input"));
    else if (text_equal(type, "tool_result"))
        vendor_turn_end_call(turn, json_get_text(block, "tool_use_id"), output,
                             json_is_true(json_object_get(block, "is_error")) ? "failed" : NULL);
    else if (is_own && text_equal(type, "thinking"))
        vendor_turn_add_text(turn, json_get_text(block, "thinking"), true);
    else if (is_own)
        vendor_turn_add_text(turn, json_get_text(block, "text"), false);
}

static void show_retry(const struct vendor_turn *turn, const json_t *event)
{
    const char *cause = json_get_text(event, "error");
    json_int_t status = json_get_integer(event, "error_status");
    AUTO_FREE char *shown_status = status ? xformat(" (status %lld)", status) : xstrdup("");
    context_notice(turn->context, "claude: %s%s; retry %lld of %lld in %.1f s.",
                   cause ? cause : "a request failed", shown_status,
                   json_get_integer(event, "attempt"), json_get_integer(event, "max_retries"),
                   json_number_value(json_object_get(event, "retry_delay_ms")) / 1000);
}

static void take_result(struct vendor_turn *turn, const json_t *event)
{
    const json_t *denials = json_object_get(event, "permission_denials");
    for (size_t i = 0; i < json_array_size(denials); i++) {
        const json_t *denial = json_array_get(denials, i);
        const char *tool = json_get_text(denial, "tool_name");
        AUTO_FREE char *subject = vendor_subject_of(json_object_get(denial, "tool_input"));
        AUTO_FREE char *line = text_first_line(subject, KIB);
        context_notice(turn->context, "claude was denied %s in its mode %s: %s",
                       tool ? tool : "a call", turn->mode, line);
    }
    const char *subtype = json_get_text(event, "subtype");
    AUTO_FREE char *errors = vendor_text_of(json_object_get(event, "errors"), "message");
    const char *why = *errors ? errors : json_get_text(event, "result");
    bool failed = json_is_true(json_object_get(event, "is_error")) ||
                  (subtype && text_after(subtype, "error"));
    vendor_turn_end(turn, failed, text_is_empty(why) ? subtype : why);
}

static void take_event(struct vendor_turn *turn, const json_t *event)
{
    const char *type = json_get_text(event, "type");
    const json_t *blocks = json_object_get(json_object_get(event, "message"), "content");
    vendor_turn_set_session(turn, json_get_text(event, "session_id"));
    for (size_t i = 0; i < json_array_size(blocks); i++)
        take_block(turn, json_array_get(blocks, i), text_equal(type, "assistant"));
    vendor_turn_end_message(turn);
    if (text_equal(type, "result"))
        take_result(turn, event);
    else if (text_equal(json_get_text(event, "subtype"), "api_retry"))
        show_retry(turn, event);
}

const struct vendor claude_vendor = {
    "claude",
    (const char *const[]){"-p", "--output-format", "stream-json", "--verbose", NULL},
    "--permission-mode",
    {"plan", "default", "acceptEdits", "acceptEdits", "bypassPermissions"},
    .effort_option = "--effort=",
    .resume_option = "--resume=",
    .take_event = take_event,
};
