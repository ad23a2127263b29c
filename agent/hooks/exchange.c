#include "agent/hooks/exchange.h"

#include <string.h>

#include "agent/history/conversation_file.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    FLAT_RESULT_LENGTH = 2000,
    BLOCKING_STATUS = 2,
    /* What a shell exits with when it cannot execute, or cannot find, the program. */
    NOT_EXECUTABLE_STATUS = 126,
    NOT_FOUND_STATUS = 127,
};

static void add_flat_members(json_t *payload, const struct context *context,
                             const struct hook_occasion *occasion)
{
    const struct tool_use *use = occasion->use;
    if (occasion->event == HOOK_SESSION_START) {
        json_set_text(payload, "project", context->host->project);
    } else if (occasion->event == HOOK_PRE_COMPACT) {
        json_object_set_new(payload, "messages", json_integer((json_int_t)occasion->message_count));
    } else if (!use) {
        json_set_text(payload, "prompt", occasion->prompt);
    } else {
        json_set_text(payload, "tool", use->tool->name);
        json_object_set(payload, "args", use->arguments);
    }
    if (use && occasion->event == HOOK_POST_TOOL_USE) {
        const char *text = buffer_text(&use->result.text);
        AUTO_FREE char *start = xstrndup(text, utf8_prefix(text, FLAT_RESULT_LENGTH));
        json_set_text(payload, "result", start);
    }
}

static void rename_member(json_t *object, const char *from, const char *to)
{
    json_t *value = json_object_get(object, from);
    if (value) {
        json_object_set(object, to, value);
        json_object_del(object, from);
    }
}

static void scale_timeout(json_t *object, double factor)
{
    const json_t *timeout = json_object_get(object, "timeout");
    if (json_is_number(timeout))
        json_object_set_new(object, "timeout", json_real(json_number_value(timeout) * factor));
}

static bool has_file_path(const struct tool *tool)
{
    return text_equal(tool->parameters[0].name, "path");
}

/* Claude Code has other names for some arguments, and milliseconds for seconds. */
static json_t *to_nested_input(const struct tool_use *use)
{
    json_t *input = json_deep_copy(use->arguments);
    if (use->tool->server)
        return input;
    if (has_file_path(use->tool)) {
        json_object_del(input, "path");
        json_set_text(input, "file_path", use->place.path);
    }
    if (text_equal(use->tool->rule_name, "Skill"))
        rename_member(input, "name", "skill");
    rename_member(input, "background", "run_in_background");
    scale_timeout(input, 1000);
    return input;
}

static json_t *from_nested_input(const json_t *input)
{
    json_t *arguments = json_deep_copy(input);
    rename_member(arguments, "file_path", "path");
    rename_member(arguments, "skill", "name");
    rename_member(arguments, "run_in_background", "background");
    scale_timeout(arguments, 0.001);
    return arguments;
}

static void add_nested_tool(json_t *payload, const struct hook_occasion *occasion)
{
    const struct tool_use *use = occasion->use;
    json_set_text(payload, "tool_name", use->tool->rule_name);
    json_object_set_new(payload, "tool_input", to_nested_input(use));
    json_set_text(payload, "tool_use_id", occasion->call_id);
    if (occasion->event != HOOK_POST_TOOL_USE)
        return;
    json_t *response = json_ensure(payload, "tool_response", JSON_OBJECT);
    json_object_set_new(response, "success", json_boolean(!use->result.failed));
    json_set_text(response, use->tool->action == ACTION_RUN ? "stdout" : "output",
                  use->result.text.data);
    if (has_file_path(use->tool))
        json_set_text(response, "filePath", use->place.path);
}

static void add_nested_compaction(json_t *payload, const struct hook_occasion *occasion)
{
    json_set_text(payload, "trigger", occasion->by_user ? "manual" : "auto");
    json_set_text(payload, "custom_instructions", occasion->prompt ? occasion->prompt : "");
}

static void add_nested_members(json_t *payload, const struct context *context,
                               const struct hook_occasion *occasion)
{
    json_set_text(payload, "session_id", context->conversation_file->id);
    /* The conversation's file is out of a confined hook's reach, and this path reads as an empty
     * one. */
    json_set_text(payload, "transcript_path", "/dev/null");
    json_set_text(payload, "cwd", context->host->directory);
    json_set_text(payload, "permission_mode", permission_mode_name(context->config->settings.mode));
    json_set_text(payload, "hook_event_name", hook_event_name(occasion->event));
    if (occasion->use)
        add_nested_tool(payload, occasion);
    else if (occasion->event == HOOK_SESSION_START)
        json_set_text(payload, "source", occasion->resumed ? "resume" : "startup");
    else if (occasion->event == HOOK_PRE_COMPACT)
        add_nested_compaction(payload, occasion);
    else if (occasion->event == HOOK_STOP)
        json_object_set_new(payload, "stop_hook_active", json_boolean(occasion->resumed));
    else
        json_set_text(payload, "prompt", occasion->prompt);
}

char *hook_payload(const struct context *context, enum hook_form form,
                   const struct hook_occasion *occasion)
{
    AUTO_JSON json_t *payload = json_object();
    if (form == HOOK_FLAT)
        add_flat_members(payload, context, occasion);
    else
        add_nested_members(payload, context, occasion);
    AUTO_FREE char *line = json_to_line(payload);
    return xformat("%s\n", line);
}

static void add_paragraph(struct buffer *out, const char *text)
{
    AUTO_FREE char *trimmed = text_trimmed(text ? text : "");
    if (*trimmed)
        buffer_format(out, "%s%s", out->length ? "\n" : "", trimmed);
}

static void block(struct hook_outcome *outcome, const char *reason)
{
    outcome->blocked = true;
    add_paragraph(&outcome->reason, text_is_empty(reason) ? "it gave no reason" : reason);
}

static bool guards_an_action(enum hook_event event)
{
    return event == HOOK_PRE_TOOL_USE || event == HOOK_USER_PROMPT_SUBMIT;
}

/* The caller frees the result. */
static char *describe_failure(const struct hook *hook, const struct job_result *result,
                              const char *said)
{
    AUTO_FREE char *ending = command_describe(result);
    AUTO_FREE char *trimmed = text_trimmed(said);
    return xformat("%s%s(hook `%s`: %s)", trimmed, *trimmed ? "\n" : "", hook->command, ending);
}

static void read_specific(const json_t *specific, const struct tool_use *use,
                          struct hook_outcome *outcome)
{
    const char *decision = json_get_text(specific, "permissionDecision");
    const char *reason = json_get_text(specific, "permissionDecisionReason");
    const json_t *input = json_object_get(specific, "updatedInput");
    add_paragraph(&outcome->context, json_get_text(specific, "additionalContext"));
    if (text_equal(decision, "deny"))
        block(outcome, reason);
    outcome->allows = outcome->allows || text_equal(decision, "allow");
    /* There is nobody to defer to but the user. */
    if (text_equal(decision, "ask") || text_equal(decision, "defer")) {
        outcome->asks = true;
        add_paragraph(&outcome->reason, reason);
    }
    if (json_is_object(input)) {
        json_release(&outcome->arguments);
        outcome->arguments =
            use && use->tool->server ? json_deep_copy(input) : from_nested_input(input);
    }
}

/* Returns a static clause for why a guard's output is no verdict although it was meant as one, or
 * NULL. `answer` is the parsed output. */
static const char *find_flaw(const char *output, const json_t *answer)
{
    static const char *const decisions[] = {"allow", "deny", "ask", "defer", NULL};
    const json_t *specific = json_object_get(answer, "hookSpecificOutput");
    const char *decision = json_get_text(specific, "permissionDecision");
    if (!answer && output[strspn(output, " \t\r\n")] == '{')
        return "its output is not valid JSON";
    if (json_object_get(answer, "permissionDecision"))
        return "\"permissionDecision\" belongs inside \"hookSpecificOutput\"";
    return decision && !text_in(decision, decisions)
               ? "\"permissionDecision\" is none of allow, deny, ask and defer"
               : NULL;
}

static void fail(const struct context *context, const struct hook *hook, const char *failure,
                 struct hook_outcome *outcome)
{
    if (hook->blocks_on_failure && hook->event != HOOK_SESSION_START)
        block(outcome, failure);
    else
        context_notice(context, "A %s hook failed: %s", hook_event_name(hook->event), failure);
}

static void read_nested_output(const struct context *context, const struct hook *hook,
                               const struct tool_use *use, const char *output,
                               struct hook_outcome *outcome)
{
    AUTO_JSON json_t *answer = json_loads(output, 0, NULL);
    const char *flaw = hook->event == HOOK_PRE_TOOL_USE ? find_flaw(output, answer) : NULL;
    AUTO_FREE char *failure = flaw ? xformat("%s (hook `%s`)", flaw, hook->command) : NULL;
    if (failure)
        fail(context, hook, failure, outcome);
    if (!json_is_object(answer)) {
        if (hook->event == HOOK_SESSION_START || hook->event == HOOK_USER_PROMPT_SUBMIT)
            add_paragraph(&outcome->context, output);
        return;
    }
    if (json_is_false(json_object_get(answer, "continue"))) {
        outcome->halted = true;
        block(outcome, json_get_text(answer, "stopReason"));
    }
    if (text_equal(json_get_text(answer, "decision"), "block"))
        block(outcome, json_get_text(answer, "reason"));
    if (json_get_text(answer, "systemMessage"))
        context_notice(context, "A hook says: %s", json_get_text(answer, "systemMessage"));
    read_specific(json_object_get(answer, "hookSpecificOutput"), use, outcome);
}

/* Claude Code lets a hook that cannot run pass. Here the sandbox may be what hides its script. */
static bool could_not_run(const struct job_result *result)
{
    if (result->outcome == JOB_EXITED)
        return result->code == NOT_EXECUTABLE_STATUS || result->code == NOT_FOUND_STATUS;
    return result->outcome != JOB_SIGNALLED && result->outcome != JOB_TIMED_OUT;
}

void hook_interpret(const struct context *context, const struct hook *hook,
                    const struct hook_occasion *occasion, const struct hook_answer *answer,
                    struct hook_outcome *outcome)
{
    const struct job_result *result = answer->result;
    bool flat = hook->form == HOOK_FLAT;
    if (flat && occasion->event == HOOK_POST_TOOL_USE)
        add_paragraph(&outcome->context, answer->output);
    if (command_succeeded(result)) {
        if (!flat)
            read_nested_output(context, hook, occasion->use, answer->output, outcome);
        return;
    }
    AUTO_FREE char *failure =
        describe_failure(hook, result, flat ? answer->output : answer->errors);
    bool objects = !flat && result->outcome == JOB_EXITED && result->code == BLOCKING_STATUS &&
                   occasion->event != HOOK_SESSION_START;
    if (objects || (guards_an_action(occasion->event) && (flat || could_not_run(result))))
        block(outcome, failure);
    else
        fail(context, hook, failure, outcome);
}

void hook_outcome_release(struct hook_outcome *outcome)
{
    buffer_release(&outcome->reason);
    buffer_release(&outcome->context);
    json_release(&outcome->arguments);
    *outcome = (struct hook_outcome){0};
}
