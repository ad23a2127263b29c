/* Puts one message of the model together from a stream of Chat Completions events. */
#ifndef AGENT_MODEL_REPLY_H
#define AGENT_MODEL_REPLY_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"

struct reply_call {
    char *id;
    char *name;
    struct buffer arguments;
    json_int_t index;
    /* Some servers want this sent back with the call. It may be NULL. */
    json_t *extra_content;
};

/* A reply owns everything in it. */
struct reply {
    /* This is optional, and gets each piece of text as it arrives. */
    void (*piece)(void *data, bool reasoning, const char *text);
    void *data;

    struct buffer content;
    struct buffer reasoning;
    /* The static name of the field in which the server sent its reasoning, and wants it back. */
    const char *reasoning_field;
    /* Some servers want this list sent back too. It may be NULL. */
    json_t *reasoning_details;
    struct reply_call *calls;
    size_t call_count;
    char *finish_reason;
    /* The tokens of the request and the reply together, or 0 when the server does not say. */
    size_t tokens;
    size_t prompt_tokens;
    struct error error;
    /* The error as the server gave it, where that is JSON. */
    json_t *fault;
    /* The stream stopped before the message was whole, without an error from the server. */
    bool was_cut;
    bool done;

    struct buffer line;
    struct buffer event;
    /* The lines that were no event. They are the whole body when the server does not stream. */
    struct buffer plain;
    size_t size;
};

/* Takes the body in pieces of any size. Returns false when no more is wanted. */
bool reply_feed(struct reply *reply, const char *bytes, size_t length);
/* Call this at the end of the body. Returns false, with `error` set, unless that held one whole
 * message. */
bool reply_finish(struct reply *reply);
/* Adds a call that the stream did not have. Copies the text. */
void reply_add_call(struct reply *reply, const char *name, const char *arguments);

/* Returns the call's arguments, which the caller owns, or NULL when they are not a JSON object. */
json_t *reply_call_arguments(const struct reply_call *call, struct error *error);
/* Returns the message to send back in later requests, with its calls or without. The caller owns
 * it. */
json_t *reply_to_message(const struct reply *reply, bool with_calls);
/* Empties the reply, but keeps `piece` and `data`. */
void reply_release(struct reply *reply);

#endif
