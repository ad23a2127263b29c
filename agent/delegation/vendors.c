#include "agent/delegation/vendors.h"

#include <errno.h>

#include "agent/jobs/command.h"
#include "base/text.h"
#include "base/variables.h"

static const json_t *member(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(json_object_get(object, outer), inner);
}

/* Returns the text of a string, or of a list of blocks. The caller frees it. */
static char *text_of(const json_t *content)
{
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(content); i++) {
        const char *block = json_get_text(json_array_get(content, i), "text");
        buffer_add_text(&text, block ? block : "");
    }
    buffer_add_text(&text, json_is_string(content) ? json_string_value(content) : "");
    return buffer_take(&text);
}

static void take_claude_block(struct vendor_turn *turn, const json_t *block, bool is_own)
{
    const char *type = json_get_text(block, "type");
    AUTO_FREE char *output = text_of(json_object_get(block, "content"));
    if (text_equal(type, "tool_use"))
        vendor_turn_start_call(turn, json_get_text(block, "id"), json_get_text(block, "name"),
                               json_object_get(block, "input"));
    else if (text_equal(type, "tool_result"))
        vendor_turn_end_call(turn, json_get_text(block, "tool_use_id"), output,
                             json_is_true(json_object_get(block, "is_error")));
    else if (is_own && text_equal(type, "thinking"))
        vendor_turn_add_text(turn, json_get_text(block, "thinking"), true);
    else if (is_own)
        vendor_turn_add_text(turn, json_get_text(block, "text"), false);
}

static void take_claude_event(struct vendor_turn *turn, const json_t *event)
{
    const char *type = json_get_text(event, "type");
    const json_t *blocks = member(event, "message", "content");
    vendor_turn_set_session(turn, json_get_text(event, "session_id"));
    for (size_t i = 0; i < json_array_size(blocks); i++)
        take_claude_block(turn, json_array_get(blocks, i), text_equal(type, "assistant"));
    vendor_turn_end_message(turn);
    const char *result = json_get_text(event, "result");
    if (text_equal(type, "result"))
        vendor_turn_end(turn, json_is_true(json_object_get(event, "is_error")),
                        result ? result : json_get_text(event, "subtype"));
}

static void take_codex_item(struct vendor_turn *turn, const json_t *item, bool is_complete)
{
    const char *type = json_get_text(item, "type");
    const char *id = json_get_text(item, "id");
    if (text_equal(type, "agent_message") || text_equal(type, "reasoning")) {
        vendor_turn_add_text(turn, is_complete ? json_get_text(item, "text") : NULL,
                             text_equal(type, "reasoning"));
        vendor_turn_end_message(turn);
        return;
    }
    const json_t *changes = json_object_get(item, "changes");
    vendor_turn_start_call(turn, id, type,
                           json_array_size(changes) == 1 ? json_array_get(changes, 0) : item);
    if (is_complete)
        vendor_turn_end_call(turn, id, json_get_text(item, "aggregated_output"),
                             json_get_integer(item, "exit_code") ||
                                 text_equal(json_get_text(item, "status"), "failed"));
}

static void show_error(const struct vendor_turn *turn, const json_t *event)
{
    if (json_get_text(event, "message"))
        context_notice(turn->context, "%s: %s", turn->vendor, json_get_text(event, "message"));
}

static void take_codex_event(struct vendor_turn *turn, const json_t *event)
{
    const char *type = json_get_text(event, "type");
    vendor_turn_set_session(turn, json_get_text(event, "thread_id"));
    if (text_equal(type, "item.started") || text_equal(type, "item.completed"))
        take_codex_item(turn, json_object_get(event, "item"), text_equal(type, "item.completed"));
    else if (text_equal(type, "turn.completed") || text_equal(type, "turn.failed"))
        vendor_turn_end(turn, text_equal(type, "turn.failed"),
                        json_string_value(member(event, "error", "message")));
    else if (text_equal(type, "error"))
        show_error(turn, event);
}

static void take_gemini_event(struct vendor_turn *turn, const json_t *event)
{
    const char *type = json_get_text(event, "type");
    const char *id = json_get_text(event, "tool_id");
    const char *fault = json_string_value(member(event, "error", "message"));
    bool failed = text_equal(json_get_text(event, "status"), "error");
    vendor_turn_set_session(turn, json_get_text(event, "session_id"));
    if (text_equal(type, "message") && text_equal(json_get_text(event, "role"), "assistant"))
        vendor_turn_add_text(turn, json_get_text(event, "content"), false);
    else if (text_equal(type, "tool_use"))
        vendor_turn_start_call(turn, id, json_get_text(event, "tool_name"),
                               json_object_get(event, "parameters"));
    else if (text_equal(type, "tool_result"))
        vendor_turn_end_call(turn, id, fault ? fault : json_get_text(event, "output"), failed);
    else if (text_equal(type, "result"))
        vendor_turn_end(turn, failed, fault);
    else if (text_equal(type, "error"))
        show_error(turn, event);
}

static const struct vendor vendors[] = {
    {
        "claude",
        (const char *const[]){"-p", "--output-format", "stream-json", "--verbose", NULL},
        "--permission-mode",
        {"plan", "default", "acceptEdits", "bypassPermissions"},
        .effort_option = "--effort=",
        .resume_option = "--resume=",
        .take_event = take_claude_event,
    },
    {
        "codex",
        (const char *const[]){"exec", "--json", "--skip-git-repo-check", NULL},
        "--sandbox",
        {"read-only", "read-only", "workspace-write", "danger-full-access"},
        .guarded_mode = "workspace-write",
        .input_argument = "-",
        .take_event = take_codex_event,
    },
    {
        "gemini",
        (const char *const[]){"--output-format", "stream-json", NULL},
        "--approval-mode",
        {"plan", "default", "auto_edit", "yolo"},
        .resume_option = "--resume=",
        .prompt_option = "--prompt=",
        .take_event = take_gemini_event,
    },
};

const struct vendor *vendor_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (text_equal_folded(name, vendors[i].name))
            return &vendors[i];
    }
    error_set(error,
              "there is no engine called \"%s\"; there are claude, codex, gemini, and dgc itself",
              name);
    return NULL;
}

bool vendor_find_program(const struct vendor *vendor, const struct context *context,
                         struct unconfined *start, struct error *error)
{
    if (command_find_unconfined(start, context, vendor->name, UNCONFINED_TOOL, error))
        return true;
    if (errno != ENOENT)
        return error_wrap(error, "%s", vendor->name);
    return error_set(error,
                     "%s is not on PATH, other than where commands can write. Install it, or "
                     "choose the engine dgc",
                     vendor->name);
}

const char *vendor_mode(const struct vendor *vendor, const struct settings *settings)
{
    if (settings->policy.mode == SANDBOX_READ_ONLY)
        return vendor->modes[MODE_PLAN];
    if (settings->mode == MODE_AUTO && settings->policy.mode != SANDBOX_OFF && vendor->guarded_mode)
        return vendor->guarded_mode;
    return vendor->modes[settings->mode];
}
