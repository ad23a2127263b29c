/* Reads a body of server-sent events whose data is JSON, or a body of JSON lines. */
#ifndef AGENT_HTTP_EVENT_STREAM_H
#define AGENT_HTTP_EVENT_STREAM_H

#include "base/buffer.h"
#include "base/json.h"

enum stream_item {
    /* The value is the data of one event. */
    STREAM_EVENT,
    /* The value is what follows "error:", which llama.cpp sends. It is a string if no JSON. */
    STREAM_ERROR,
    /* The data was "[DONE]". This and the next have no value. */
    STREAM_DONE,
    /* The data was cut short, or is not JSON. */
    STREAM_MALFORMED,
};

/* The owner sets the first group. The rest starts zeroed. */
struct event_stream {
    /* The value is borrowed for the call. Returns false to get nothing more. */
    bool (*take)(void *data, enum stream_item item, json_t *value);
    void *data;
    /* Each line that is JSON counts as an event. */
    bool has_json_lines;
    /* An event is parsed once, at its blank line, and not after each of its lines. */
    bool awaits_blank_line;

    /* The lines that were no event. They are the whole body when the server does not stream. */
    struct buffer plain;
    /* The "id:" of the last whole event, or NULL, and the last "retry:", or 0. With these a stream
     * is taken up again. */
    char *last_id;
    int retry_ms;
    char *id;
    struct buffer line;
    struct buffer event;
    bool stopped;
};

/* Takes the body in pieces of any size. */
void event_stream_feed(struct event_stream *stream, const char *bytes, size_t length);
/* Call this at the end of the body, whose last event may lack its line breaks. */
void event_stream_finish(struct event_stream *stream);
/* Returns how many bytes are held, on which the owner sets a limit. */
size_t event_stream_held(const struct event_stream *stream);
void event_stream_release(struct event_stream *stream);

#endif
