#include "agent/http/event_stream.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "base/lines.h"
#include "base/text.h"

static void give(struct event_stream *stream, enum stream_item item, json_t *value)
{
    stream->stopped = !stream->take(stream->data, item, value);
}

/* An event is taken as soon as it parses, since some servers leave out the blank line after it. */
static void take_event(struct event_stream *stream, bool ended)
{
    AUTO_JSON json_t *value = json_parse_foreign(stream->event.data, stream->event.length);
    if (text_after(buffer_text(&stream->event), "[DONE]"))
        give(stream, STREAM_DONE, NULL);
    else if (value)
        give(stream, STREAM_EVENT, value);
    else if (!ended)
        return;
    else if (stream->event.length)
        give(stream, STREAM_MALFORMED, NULL);
    buffer_resize(&stream->event, 0);
}

static void take_error(struct event_stream *stream, const char *text)
{
    AUTO_JSON json_t *value = json_loads(text, 0, NULL);
    if (!value)
        value = json_text(text);
    give(stream, STREAM_ERROR, value);
}

static void take_other_line(struct event_stream *stream, const char *line)
{
    AUTO_JSON json_t *value =
        stream->has_json_lines ? json_parse_foreign(line, strlen(line)) : NULL;
    if (value)
        give(stream, STREAM_EVENT, value);
    else
        buffer_format(&stream->plain, "%s\n", line);
}

static void take_retry(struct event_stream *stream, const char *text)
{
    double delay = 0;
    if (text_to_number(text + strspn(text, " "), &delay) && delay >= 0 && delay <= INT_MAX)
        stream->retry_ms = (int)delay;
}

static void take_line(void *data, const char *start, size_t length)
{
    (void)length;
    struct event_stream *stream = data;
    if (stream->stopped)
        return;
    const char *after_mark = text_after(start, "\xEF\xBB\xBF");
    AUTO_FREE char *line = text_trimmed(after_mark ? after_mark : start);
    const char *rest = NULL;
    if ((rest = text_after(line, "data:"))) {
        buffer_add_text(&stream->event, rest + strspn(rest, " "));
        if (!stream->awaits_blank_line)
            take_event(stream, false);
    } else if ((rest = text_after(line, "error:"))) {
        take_error(stream, rest);
    } else if ((rest = text_after(line, "id:"))) {
        replace_text(&stream->id, text_trimmed(rest));
    } else if ((rest = text_after(line, "retry:"))) {
        take_retry(stream, rest);
    } else if (!*line) {
        take_event(stream, true);
        if (stream->id)
            replace_text(&stream->last_id, take_text(&stream->id));
    } else if (*line != ':' && !text_after(line, "event:")) {
        take_other_line(stream, line);
    }
}

void event_stream_feed(struct event_stream *stream, const char *bytes, size_t length)
{
    if (!stream->stopped)
        lines_feed(&stream->line, bytes, length, SIZE_MAX, take_line, stream);
}

void event_stream_finish(struct event_stream *stream)
{
    event_stream_feed(stream, "\n\n", 2);
}

size_t event_stream_held(const struct event_stream *stream)
{
    return stream->line.length + stream->event.length + stream->plain.length;
}

void event_stream_release(struct event_stream *stream)
{
    buffer_release(&stream->plain);
    buffer_release(&stream->line);
    buffer_release(&stream->event);
    free_pointer(&stream->id);
    free_pointer(&stream->last_id);
}
