#include "agent/model/reply.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "agent/history/message.h"
#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "base/unicode.h"

/* Each token comes wrapped in a few hundred bytes of event. */
#define MAX_BODY (256 * MIB)
#define MAX_EVENT (32 * MIB)

enum {
    MAX_CALLS = 256,
    MAX_ERROR_LENGTH = 600,
};

static void fail_with_text(struct reply *reply, const char *text)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    error_set(&reply->error, "%.*s", (int)utf8_prefix(trimmed, MAX_ERROR_LENGTH), trimmed);
}

/* Returns the words of an error, or else all of it. The caller frees them. */
static char *words_of(const json_t *fault)
{
    if (json_is_array(fault))
        fault = json_array_get(fault, 0);
    if (json_object_get(fault, "error"))
        fault = json_object_get(fault, "error");
    const char *message = json_get_text(fault, "message");
    return message ? xstrdup(message) : json_as_text(fault);
}

/* A router's own message says little. The provider's is prose, an object, or JSON in a string. */
static void add_providers_cause(struct buffer *text, const json_t *metadata)
{
    const json_t *raw = json_object_get(metadata, "raw");
    if (!raw || json_is_null(raw))
        return;
    AUTO_JSON json_t *parsed = json_parse_foreign(json_string_value(raw), json_string_length(raw));
    AUTO_FREE char *cause = words_of(parsed ? parsed : raw);
    if (json_get_text(metadata, "provider_name"))
        buffer_format(text, " (%s)", json_get_text(metadata, "provider_name"));
    buffer_format(text, ": %s", cause);
}

void reply_fail(struct reply *reply, const json_t *fault)
{
    json_release(&reply->fault);
    reply->fault = json_deep_copy(fault);
    AUTO_FREE char *words = words_of(fault);
    AUTO(buffer) text = {0};
    buffer_add_text(&text, words);
    add_providers_cause(&text, json_object_get(fault, "metadata"));
    fail_with_text(reply, buffer_text(&text));
}

void reply_add_text(struct reply *reply, bool reasoning, const char *text)
{
    if (text_is_empty(text))
        return;
    buffer_add_text(reasoning ? &reply->reasoning : &reply->content, text);
    if (reply->piece)
        reply->piece(reply->data, reasoning, text);
}

struct reply_call *reply_open_call(struct reply *reply, json_int_t index)
{
    if (reply->call_count == MAX_CALLS)
        error_set(&reply->error, "the reply has more than the limit of %d tool calls", MAX_CALLS);
    reply->calls = array_grow(reply->calls, reply->call_count, sizeof(*reply->calls));
    reply->calls[reply->call_count].index = index;
    return &reply->calls[reply->call_count++];
}

/* Each result is matched to its call by the id, so no two may share one. */
static void complete_call(struct reply *reply, size_t index)
{
    struct reply_call *call = &reply->calls[index];
    for (size_t i = 0; i < index; i++) {
        if (text_equal(reply->calls[i].id, call->id))
            free_pointer(&call->id);
    }
    if (text_is_empty(call->id)) {
        AUTO_FREE char *suffix = random_hex(8);
        replace_text(&call->id, xformat("call_%s", suffix));
    }
    if (text_is_empty(call->name))
        replace_text(&call->name, xstrdup("unnamed"));
}

void reply_add_call(struct reply *reply, const char *id, const char *name, const char *arguments)
{
    struct reply_call *call = reply_open_call(reply, 0);
    call->id = xstrdup(id);
    call->name = xstrdup(name);
    buffer_add_text(&call->arguments, arguments ? arguments : "");
    complete_call(reply, reply->call_count - 1);
}

void reply_set_usage(struct reply *reply, json_int_t prompt, json_int_t cached,
                     json_int_t completion)
{
    if (prompt < 0 || prompt > INT32_MAX || completion < 0 || completion > INT32_MAX ||
        prompt + completion == 0)
        return;
    reply->usage.prompt = (size_t)prompt;
    reply->usage.cached = cached > 0 && cached <= prompt ? (size_t)cached : 0;
    reply->usage.completion = (size_t)completion;
}

void reply_read_cost(struct reply *reply, const json_t *usage)
{
    const json_t *cost = json_object_get(usage, "cost");
    if (!json_is_number(cost) || json_number_value(cost) < 0 || json_number_value(cost) > INT32_MAX)
        return;
    reply->usage.cost = json_number_value(cost);
    reply->usage.has_cost = true;
}

/* Returns the error that an event or a body holds, borrowed, or NULL. */
static const json_t *fault_in(const json_t *event)
{
    const json_t *fault = json_object_get(event, "error");
    if (fault && !json_is_null(fault))
        return fault;
    bool is_error = text_equal(json_get_text(event, "object"), "error") ||
                    text_equal(json_get_text(event, "type"), "error");
    return is_error ? event : NULL;
}

static void read_with(struct reply *reply, void (*read)(struct reply *, json_t *), json_t *value)
{
    if (json_is_array(value))
        value = json_array_get(value, 0);
    if (fault_in(value))
        reply_fail(reply, fault_in(value));
    else if (read)
        read(reply, value);
}

static bool take_item(void *data, enum stream_item item, json_t *value)
{
    struct reply *reply = data;
    switch (item) {
    case STREAM_EVENT:
        read_with(reply, reply->format->read_event, value);
        break;
    case STREAM_ERROR:
        reply_fail(reply, value);
        break;
    case STREAM_DONE:
        reply->done = reply->format->ends_with_done;
        break;
    case STREAM_MALFORMED:
        reply->was_cut = true;
        error_set(&reply->error, "the server sent an event that is cut short or is not JSON");
        break;
    }
    return !reply->done && !reply->error.message;
}

void reply_begin(struct reply *reply, const struct reply_format *format)
{
    reply_release(reply);
    reply->format = format;
    reply->stream =
        (struct event_stream){take_item, reply, .has_json_lines = format->has_json_lines};
}

bool reply_feed(struct reply *reply, const char *bytes, size_t length)
{
    reply->size += length;
    event_stream_feed(&reply->stream, bytes, length);
    if (reply->size > MAX_BODY || event_stream_held(&reply->stream) > MAX_EVENT)
        error_set(&reply->error,
                  "the reply is over the limit of 256 MiB, or of 32 MiB for one event");
    return !reply->error.message;
}

static void take_plain_body(struct reply *reply)
{
    const struct buffer *plain = &reply->stream.plain;
    AUTO_JSON json_t *whole = json_parse_foreign(plain->data, plain->length);
    read_with(reply, reply->format->read_whole, whole);
    if (!reply->done && !reply->error.message)
        fail_with_text(reply, buffer_text(plain));
}

bool reply_finish(struct reply *reply)
{
    if (!reply->error.message)
        event_stream_finish(&reply->stream);
    if (reply->stream.plain.length && !reply->done && !reply->stop && !reply->error.message)
        take_plain_body(reply);
    if (reply->error.message)
        return false;
    bool has_ended = reply->done || (reply->stop && reply->format->ends_with_done);
    bool is_empty = !reply->stop && !reply_has_text(reply) && !reply->call_count;
    reply->was_cut = !has_ended || is_empty;
    if (reply->was_cut)
        return error_set(&reply->error, has_ended ? "the reply ended with nothing in it"
                                                  : "the reply ended before it was complete");
    for (size_t i = 0; i < reply->call_count; i++)
        complete_call(reply, i);
    if (reply->format->finish)
        reply->format->finish(reply);
    return true;
}

char *reply_error_lowered(const struct reply *reply)
{
    AUTO_FREE char *whole =
        reply->fault ? json_to_line(reply->fault) : xstrdup(reply->error.message);
    return text_lowered(whole);
}

bool reply_has_text(const struct reply *reply)
{
    return strspn(buffer_text(&reply->content), " \t\r\n\f\v") < reply->content.length;
}

json_t *reply_call_arguments(const struct reply_call *call, struct error *error)
{
    json_error_t fault;
    AUTO_JSON json_t *arguments =
        json_loads(call->arguments.length ? call->arguments.data : "{}", JSON_DECODE_ANY, &fault);
    if (json_is_object(arguments))
        return json_incref(arguments);
    error_set(error, "the arguments must be one JSON object: %s",
              arguments ? json_kind(arguments) : fault.text);
    return NULL;
}

/* Some servers fail every later request over arguments that do not parse. */
static json_t *call_to_json(const struct reply_call *call)
{
    AUTO_JSON json_t *parsed = reply_call_arguments(call, NULL);
    const char *arguments = parsed && call->arguments.length ? call->arguments.data : "{}";
    return json_pack("{so so so}", "id", json_text(call->id), "name", json_text(call->name),
                     "arguments", json_text(arguments));
}

json_t *reply_to_message(const struct reply *reply, bool is_whole)
{
    json_t *message = message_new("assistant", reply->content.data);
    for (size_t i = 0; is_whole && i < reply->call_count; i++)
        json_array_append_new(json_ensure(message, "calls", JSON_ARRAY),
                              call_to_json(&reply->calls[i]));
    json_t *data = is_whole ? reply->native : NULL;
    if (reply->origin && (data || json_object_get(reply->origin, "restarts"))) {
        json_t *native = json_pack("{sO*}", "data", data);
        json_object_update(native, reply->origin);
        json_object_set_new(message, "native", native);
    }
    return message;
}

void reply_release(struct reply *reply)
{
    for (size_t i = 0; i < reply->call_count; i++) {
        free(reply->calls[i].id);
        free(reply->calls[i].name);
        buffer_release(&reply->calls[i].arguments);
        json_decref(reply->calls[i].extra_content);
    }
    free(reply->calls);
    json_decref(reply->native);
    json_decref(reply->origin);
    json_decref(reply->fault);
    json_decref(reply->pending);
    buffer_release(&reply->content);
    buffer_release(&reply->reasoning);
    event_stream_release(&reply->stream);
    error_release(&reply->error);
    *reply = (struct reply){.piece = reply->piece, .data = reply->data};
}
