#include "agent/history/replay.h"

#include <string.h>

#include "base/text.h"

json_t *replay_describe_call(const struct call_summary *summary, const char *ending, bool failed)
{
    return json_pack("{so so ss* so* so sb so*}", "tool", json_text(summary->tool), "subject",
                     json_text(summary->subject), "where", summary->where, "diff",
                     summary->diff ? json_text(summary->diff) : NULL, "ending", json_text(ending),
                     "failed", failed, "plan", summary->plan ? json_text(summary->plan) : NULL);
}

static void replay_call(const struct context *context, const json_t *shown, const char *result)
{
    const struct call_summary call = {
        .tool = json_get_text(shown, "tool"),
        .subject = json_get_text(shown, "subject"),
        .where = json_get_text(shown, "where"),
        .diff = json_get_text(shown, "diff"),
        .replayed = true,
    };
    const char *ending = json_get_text(shown, "ending");
    if (!call.tool || !call.subject || !ending)
        return;
    context_emit(context, (struct event){EVENT_CALL_START, .call = &call});
    if (json_get_text(shown, "plan"))
        context_emit(context, (struct event){EVENT_PLAN, .text = json_get_text(shown, "plan")});
    /* The result of a command or a to-do list is its output, and then its ending in brackets. */
    AUTO_FREE char *last_line = xformat("\n[%s]", ending);
    bool has_output = call.where || text_equal(call.tool, "todo");
    const char *end = has_output ? strstr(result, last_line) : NULL;
    if (end && end > result)
        context_emit(context, (struct event){EVENT_CALL_OUTPUT, result, (size_t)(end - result),
                                             .call = &call});
    context_emit(context, (struct event){EVENT_CALL_END, ending, 0, &call,
                                         .failed = json_is_true(json_object_get(shown, "failed"))});
}

static void replay_record(const struct context *context, const json_t *record)
{
    const json_t *message = json_object_get(record, "message");
    const json_t *shown = json_object_get(record, "shown");
    const char *content = json_get_text(message, "content");
    if (text_equal(json_get_text(record, "type"), "compact")) {
        context_notice(context, "What is above was compacted into a summary.");
    } else if (text_equal(json_get_text(record, "type"), "retract")) {
        context_notice(context, "That prompt got no reply, and was dropped.");
    } else if (json_get_text(shown, "typed")) {
        context_emit(context, (struct event){EVENT_PROMPT, .text = json_get_text(shown, "typed")});
    } else if (shown && content) {
        replay_call(context, shown, content);
    } else if (text_equal(json_get_text(message, "role"), "assistant")) {
        context_emit(context, (struct event){EVENT_TEXT, .text = content});
        context_emit(context, (struct event){.kind = EVENT_MESSAGE_END});
    }
}

/* A plan that still waited for its answer has no result to be shown with. */
static void replay_waiting_plan(const struct context *context, const json_t *call)
{
    const char *text = json_get_text(call, "arguments");
    if (!text || !text_equal(json_get_text(call, "name"), "present_plan"))
        return;
    AUTO_JSON json_t *arguments = json_loads(text, 0, NULL);
    if (json_get_text(arguments, "plan"))
        context_emit(context, (struct event){EVENT_PLAN, .text = json_get_text(arguments, "plan")});
}

/* The last `count` of `calls` have no result. */
static void report_open_calls(const struct context *context, const json_t *calls, size_t count)
{
    replay_waiting_plan(context, json_array_get(calls, json_array_size(calls) - count));
    if (count)
        context_notice(context, "dgc ended here with %zu call%s unfinished, which may have run.",
                       count, count == 1 ? "" : "s");
}

void replay_records(const struct context *context, const json_t *records)
{
    const json_t *calls = NULL;
    size_t open_calls = 0;
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *message = json_object_get(json_array_get(records, i), "message");
        if (json_object_get(message, "call_id")) {
            open_calls -= open_calls > 0;
        } else {
            report_open_calls(context, calls, open_calls);
            calls = json_object_get(message, "calls");
            open_calls = json_array_size(calls);
        }
        replay_record(context, json_array_get(records, i));
    }
    report_open_calls(context, calls, open_calls);
}
