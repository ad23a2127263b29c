#include "tui/lines/event_lines.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum {
    KEPT_OUTPUT = 30000
};

struct numbered_call {
    /* This pointer is only ever compared. It is NULL once the call has ended. */
    const struct call_summary *summary;
    struct excerpt output;
};

void event_lines_write(struct event_lines *lines, const char *type, json_t *members)
{
    AUTO_JSON json_t *object = json_pack("{ss}", "type", type);
    json_object_update_new(object, members);
    /* The line is ASCII, so that no text can steer a terminal. */
    AUTO_FREE char *text =
        json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    AUTO_FREE char *line = xformat("%s\n", text);
    lines->broken = lines->broken || !fd_write_all(STDOUT_FILENO, line, strlen(line));
}

static json_t *text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

static void start_call(struct event_lines *lines, const struct call_summary *call)
{
    lines->calls = array_grow(lines->calls, lines->call_count, sizeof(*lines->calls));
    lines->calls[lines->call_count++] = (struct numbered_call){call, {.limit = KEPT_OUTPUT}};
    event_lines_write(lines, "tool_start",
                      json_pack("{sI so so so}", "id", (json_int_t)lines->call_count, "tool",
                                json_text(call->tool), "subject", json_text(call->subject), "where",
                                text_or_null(call->where)));
}

static void follow_call(struct event_lines *lines, const struct event *event)
{
    size_t id = lines->call_count;
    while (id && lines->calls[id - 1].summary != event->call)
        id--;
    if (!id)
        return;
    struct numbered_call *call = &lines->calls[id - 1];
    if (event->kind == EVENT_CALL_OUTPUT) {
        excerpt_add(&call->output, event->text, event->length);
    } else if (event->kind == EVENT_CALL_PROGRESS) {
        event_lines_write(
            lines, "tool_progress",
            json_pack("{sI so}", "id", (json_int_t)id, "text", json_text(event->text)));
    } else {
        AUTO(buffer) output = {0};
        excerpt_write(&call->output, &output);
        excerpt_release(&call->output);
        call->summary = NULL;
        event_lines_write(lines, "tool_end",
                          json_pack("{sI sb so so so}", "id", (json_int_t)id, "ok", !event->failed,
                                    "summary", json_text(event->text), "output",
                                    json_text(output.data), "diff",
                                    text_or_null(event->call->diff)));
    }
}

static void write_text(struct event_lines *lines, const char *type, const struct event *event)
{
    event_lines_write(lines, type, json_pack("{so}", "text", json_text(event->text)));
}

void event_lines_take(struct event_lines *lines, const struct event *event)
{
    switch (event->kind) {
    case EVENT_TEXT:
        if (lines->message_is_whole)
            buffer_release(&lines->message);
        lines->message_is_whole = false;
        buffer_add(&lines->message, event->text, event->length);
        write_text(lines, "text", event);
        break;
    case EVENT_REASONING:
    case EVENT_NOTICE:
        write_text(lines, event->kind == EVENT_NOTICE ? "notice" : "reasoning", event);
        break;
    case EVENT_PLAN:
        write_text(lines, "plan", event);
        break;
    case EVENT_MESSAGE_END:
        lines->message_is_whole = true;
        if (event->failed)
            buffer_release(&lines->message);
        event_lines_write(lines, "message_end", json_pack("{sb}", "kept", !event->failed));
        break;
    case EVENT_CALL_START:
        buffer_release(&lines->message);
        start_call(lines, event->call);
        break;
    case EVENT_CALL_OUTPUT:
    case EVENT_CALL_PROGRESS:
    case EVENT_CALL_END:
        follow_call(lines, event);
        break;
    default:
        break;
    }
}

void event_lines_release(struct event_lines *lines)
{
    for (size_t i = 0; i < lines->call_count; i++)
        excerpt_release(&lines->calls[i].output);
    free_pointer(&lines->calls);
    buffer_release(&lines->message);
}
