/* The agent's events as lines of JSON, for -p --output-format json. */
#ifndef TUI_LINES_EVENT_LINES_H
#define TUI_LINES_EVENT_LINES_H

#include "agent/events.h"
#include "base/excerpt.h"
#include "base/json.h"

/* Zeroed, the struct is ready for use. */
struct event_lines {
    /* A write failed, because the reader went away. */
    bool broken;
    struct buffer message;
    bool message_is_whole;
    struct numbered_call *calls;
    size_t call_count;
};

/* Writes one line. Takes `members`, which may be NULL. */
void event_lines_write(struct event_lines *lines, const char *type, json_t *members);
/* Writes the line for an event, if it has one. Afterwards `message` holds the model's latest
 * text. */
void event_lines_take(struct event_lines *lines, const struct event *event);
void event_lines_release(struct event_lines *lines);

#endif
