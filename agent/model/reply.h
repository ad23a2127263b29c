/* Puts one message of the model together from a stream, whose events a wire reads. */
#ifndef AGENT_MODEL_REPLY_H
#define AGENT_MODEL_REPLY_H

#include "agent/history/spending.h"
#include "agent/http/event_stream.h"
#include "base/error.h"

struct reply;

/* How one API's stream is read. */
struct reply_format {
    /* Adds one event, which is borrowed. Errors in the usual shapes are already taken out. */
    void (*read_event)(struct reply *reply, json_t *event);
    /* Reads the body of a server that does not stream, and sets `done` if that is a message. It is
     * optional. */
    void (*read_whole)(struct reply *reply, json_t *body);
    /* This is optional, and completes `native` once the reply is known to be whole. */
    void (*finish)(struct reply *reply);
    /* The stream is JSON lines, and not server-sent events. */
    bool has_json_lines;
    /* The stream ends with [DONE], which some servers leave out once they have said why it ends. */
    bool ends_with_done;
};

enum reply_stop {
    STOP_UNSAID,
    STOP_WHOLE,
    /* The reply is whole, but the model has more to do once it is sent back. */
    STOP_PAUSED,
    /* The model ran out of tokens, or of context. No call may run after this or the next. */
    STOP_LIMIT,
    STOP_FILTER,
};

struct reply_call {
    char *id;
    char *name;
    struct buffer arguments;
    /* The number by which the stream knows the call. */
    json_int_t index;
    /* Some servers want this sent back with the call. It may be NULL. */
    json_t *extra_content;
};

/* A reply owns everything in it, and must not move while it is fed. */
struct reply {
    /* This is optional, and gets each piece of text as it arrives. */
    void (*piece)(void *data, bool reasoning, const char *text);
    void *data;

    struct buffer content;
    struct buffer reasoning;
    struct reply_call *calls;
    size_t call_count;
    /* What the service wants back with the message, in a form that its wire chooses, or NULL. */
    json_t *native;
    /* The members of the message's `native` that say who gave it. The client sets this. */
    json_t *origin;
    enum reply_stop stop;
    struct usage usage;
    struct error error;
    /* The error as the server gave it, where that is JSON. */
    json_t *fault;
    /* The stream stopped before the message was whole, without an error from the server. */
    bool was_cut;
    /* The server says that the limit of STOP_LIMIT was the end of the context. */
    bool has_filled_context;
    /* The last event has come. */
    bool done;

    const struct reply_format *format;
    /* The request's limit on tokens, or 0. */
    size_t limit;
    /* What the wire keeps between events, or NULL. */
    json_t *pending;
    struct event_stream stream;
    size_t size;
};

/* Empties the reply, and makes it ready for a body in the borrowed `format`. */
void reply_begin(struct reply *reply, const struct reply_format *format);
/* Takes the body in pieces of any size. Returns false when no more is wanted. */
bool reply_feed(struct reply *reply, const char *bytes, size_t length);
/* Call this at the end of the body. Returns false, with `error` set, unless that held one whole
 * message. */
bool reply_finish(struct reply *reply);

/* These copy what they are given. Text that is NULL counts as empty. */
void reply_add_text(struct reply *reply, bool reasoning, const char *text);
/* Adds a whole call. One without an id, or with that of another, gets a new one. */
void reply_add_call(struct reply *reply, const char *id, const char *name, const char *arguments);
/* Adds an empty call for the wire to fill. The result is borrowed until the next is added. */
struct reply_call *reply_open_call(struct reply *reply, json_int_t index);
/* Sets the usage, unless the server's numbers make no sense. */
void reply_set_usage(struct reply *reply, json_int_t prompt, json_int_t cached,
                     json_int_t completion);
/* Takes the cost from the server's `usage` object, if that has one, as OpenRouter's does. */
void reply_read_cost(struct reply *reply, const json_t *usage);
/* Fails the reply with the server's error, which is an object or a string. */
void reply_fail(struct reply *reply, const json_t *fault);

/* Returns all that a failed reply says of its error, in lower case. The caller frees it. */
char *reply_error_lowered(const struct reply *reply);
/* Returns whether the reply has text other than white space. */
bool reply_has_text(const struct reply *reply);
/* Returns the call's arguments, which the caller owns, or NULL when they are not a JSON object. */
json_t *reply_call_arguments(const struct reply_call *call, struct error *error);
/* Returns the message for the history (agent/history/message.h), which the caller owns. Unless it
 * `is_whole`, that has only the text. */
json_t *reply_to_message(const struct reply *reply, bool is_whole);
/* Empties the reply, but keeps `piece` and `data`. */
void reply_release(struct reply *reply);

#endif
