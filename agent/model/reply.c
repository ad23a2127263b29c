#include "agent/model/reply.h"

#include <stdlib.h>
#include <string.h>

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

static void fail_with_json(struct reply *reply, const json_t *fault)
{
    json_release(&reply->fault);
    reply->fault = json_deep_copy(fault);
    const char *message =
        json_is_string(fault) ? json_string_value(fault) : json_get_text(fault, "message");
    AUTO_FREE char *whole = json_to_line(fault);
    fail_with_text(reply, message ? message : whole);
}

static struct reply_call *new_call(struct reply *reply, json_int_t index)
{
    reply->calls = array_grow(reply->calls, reply->call_count, sizeof(*reply->calls));
    reply->calls[reply->call_count].index = index;
    return &reply->calls[reply->call_count++];
}

static bool differs(const char *known, const char *given)
{
    return known && !text_is_empty(given) && !text_equal(known, given);
}

/* A new id or name starts a new call, since some servers give every call the same index, or
 * none. */
static struct reply_call *find_call(struct reply *reply, const json_t *fragment)
{
    const json_t *index = json_object_get(fragment, "index");
    for (size_t i = reply->call_count; i-- > 0;) {
        struct reply_call *call = &reply->calls[i];
        if ((json_is_integer(index) && call->index != json_integer_value(index)) ||
            differs(call->id, json_get_text(fragment, "id")))
            continue;
        if (!differs(call->name, json_get_text(json_object_get(fragment, "function"), "name")))
            return call;
        break;
    }
    return new_call(reply, json_integer_value(index));
}

/* Returns the call that a piece which starts an object belongs to. After a whole object it is a new
 * call, unless the piece replaces a placeholder or repeats the call. */
static struct reply_call *call_for_object(struct reply *reply, struct reply_call *call,
                                          const char *text, bool has_id)
{
    const char *before = buffer_text(&call->arguments);
    AUTO_JSON json_t *whole = json_loads(before, 0, NULL);
    if (!whole)
        return call;
    if (text_equal(before, text) ? has_id : text_equal(before, "{}")) {
        buffer_resize(&call->arguments, 0);
        return call;
    }
    char *name = xstrdup(call->name);
    call = new_call(reply, call->index);
    call->name = name;
    return call;
}

static void keep_first(char **slot, const char *text)
{
    if (!*slot && !text_is_empty(text))
        *slot = xstrdup(text);
}

static void add_fragment(struct reply *reply, const json_t *fragment)
{
    struct reply_call *call = find_call(reply, fragment);
    const char *id = json_get_text(fragment, "id");
    const json_t *function = json_object_get(fragment, "function");
    const json_t *arguments = json_object_get(function, "arguments");
    AUTO_FREE char *text =
        json_is_object(arguments) ? json_to_line(arguments) : xstrdup(json_string_value(arguments));
    if (text && *text == '{')
        call = call_for_object(reply, call, text, !text_is_empty(id));
    keep_first(&call->id, id);
    keep_first(&call->name, json_get_text(function, "name"));
    if (!call->extra_content)
        call->extra_content = json_incref(json_object_get(fragment, "extra_content"));
    buffer_add_text(&call->arguments, text ? text : "");
}

static bool add_piece(struct reply *reply, const char *text, bool reasoning)
{
    if (text_is_empty(text))
        return false;
    buffer_add_text(reasoning ? &reply->reasoning : &reply->content, text);
    if (reply->piece)
        reply->piece(reply->data, reasoning, text);
    return true;
}

/* A block of reasoning_details comes in pieces that share its type and index. */
static void add_detail(struct reply *reply, json_t *piece)
{
    static const char *const growing[] = {"text", "summary", NULL};
    if (!reply->reasoning_details)
        reply->reasoning_details = json_array();
    json_t *last =
        json_array_get(reply->reasoning_details, json_array_size(reply->reasoning_details) - 1);
    if (json_object_get(piece, "data") ||
        !json_equal(json_object_get(last, "type"), json_object_get(piece, "type")) ||
        !json_equal(json_object_get(last, "index"), json_object_get(piece, "index"))) {
        json_array_append(reply->reasoning_details, piece);
        return;
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (piece, key, value) {
        const char *before = text_in(key, growing) ? json_get_text(last, key) : NULL;
        AUTO_FREE char *joined = before && json_is_string(value)
                                     ? xformat("%s%s", before, json_string_value(value))
                                     : NULL;
        if (joined)
            json_set_text(last, key, joined);
        else if (!json_is_null(value) && !text_equal(json_string_value(value), ""))
            json_object_set(last, key, value);
    }
}

static void add_delta(struct reply *reply, const json_t *delta)
{
    static const char *const reasoning_fields[] = {"reasoning_content", "reasoning"};
    for (size_t i = 0; i < COUNT_OF(reasoning_fields); i++) {
        if (add_piece(reply, json_get_text(delta, reasoning_fields[i]), true)) {
            reply->reasoning_field = reasoning_fields[i];
            break;
        }
    }
    add_piece(reply, json_get_text(delta, "content"), false);
    const json_t *details = json_object_get(delta, "reasoning_details");
    for (size_t i = 0; i < json_array_size(details); i++)
        add_detail(reply, json_array_get(details, i));
    const json_t *fragments = json_object_get(delta, "tool_calls");
    for (size_t i = 0; i < json_array_size(fragments) && reply->call_count <= MAX_CALLS; i++)
        add_fragment(reply, json_array_get(fragments, i));
    if (reply->call_count > MAX_CALLS)
        error_set(&reply->error, "the reply has more than the limit of %d tool calls", MAX_CALLS);
}

static void add_chunk(struct reply *reply, const json_t *chunk)
{
    if (json_is_array(chunk))
        chunk = json_array_get(chunk, 0);
    const json_t *fault = json_object_get(chunk, "error");
    if (!fault && text_equal(json_get_text(chunk, "object"), "error"))
        fault = chunk;
    if (!fault)
        fault = json_object_get(json_array_get(json_object_get(chunk, "choices"), 0), "error");
    if (fault && !json_is_null(fault)) {
        fail_with_json(reply, fault);
        return;
    }
    const json_t *choice = json_array_get(json_object_get(chunk, "choices"), 0);
    const json_t *delta = json_object_get(choice, "delta");
    add_delta(reply, delta ? delta : json_object_get(choice, "message"));
    if (!text_is_empty(json_get_text(choice, "finish_reason")))
        replace_text(&reply->finish_reason, xstrdup(json_get_text(choice, "finish_reason")));
    const json_t *usage = json_object_get(chunk, "usage");
    json_int_t tokens = json_get_integer(usage, "total_tokens");
    json_int_t prompt_tokens = json_get_integer(usage, "prompt_tokens");
    if (tokens > 0 && prompt_tokens >= 0 && prompt_tokens <= tokens) {
        reply->tokens = (size_t)tokens;
        reply->prompt_tokens = (size_t)prompt_tokens;
    }
}

/* An event is taken as soon as it parses, since some servers leave out the blank line after it. */
static void take_event(struct reply *reply, bool ended)
{
    AUTO_JSON json_t *chunk = json_parse_foreign(reply->event.data, reply->event.length);
    if (text_after(buffer_text(&reply->event), "[DONE]"))
        reply->done = true;
    else if (chunk)
        add_chunk(reply, chunk);
    else if (!ended)
        return;
    else if (reply->event.length)
        reply->was_cut =
            !error_set(&reply->error, "the server sent an event that is cut short or is not JSON");
    buffer_resize(&reply->event, 0);
}

static void take_line(struct reply *reply)
{
    AUTO_FREE char *line = text_trimmed(buffer_text(&reply->line));
    const char *rest = NULL;
    if ((rest = text_after(line, "data:"))) {
        buffer_add_text(&reply->event, rest + strspn(rest, " "));
        take_event(reply, false);
    } else if ((rest = text_after(line, "error:"))) {
        AUTO_JSON json_t *fault = json_loads(rest, 0, NULL);
        if (fault)
            fail_with_json(reply, fault);
        else
            fail_with_text(reply, rest);
    } else if (!*line) {
        take_event(reply, true);
    } else if (*line != ':' && !text_after(line, "event:") && !text_after(line, "id:") &&
               !text_after(line, "retry:")) {
        buffer_format(&reply->plain, "%s\n", line);
    }
    buffer_resize(&reply->line, 0);
}

bool reply_feed(struct reply *reply, const char *bytes, size_t length)
{
    reply->size += length;
    while (length && !reply->done && !reply->error.message) {
        const char *newline = memchr(bytes, '\n', length);
        size_t piece = newline ? (size_t)(newline - bytes) + 1 : length;
        buffer_add(&reply->line, bytes, piece);
        bytes += piece;
        length -= piece;
        if (newline)
            take_line(reply);
    }
    if (reply->size > MAX_BODY ||
        reply->line.length + reply->event.length + reply->plain.length > MAX_EVENT)
        error_set(&reply->error,
                  "the reply is over the limit of 256 MiB, or of 32 MiB for one event");
    return !reply->error.message;
}

static void take_plain_body(struct reply *reply)
{
    AUTO_JSON json_t *whole = json_parse_foreign(reply->plain.data, reply->plain.length);
    add_chunk(reply, whole);
    reply->done = json_object_get(whole, "choices") != NULL;
    if (!reply->done && !reply->error.message)
        fail_with_text(reply, buffer_text(&reply->plain));
}

/* Each result is matched to its call by the id, so no two may share one. */
static void complete_call(struct reply *reply, size_t index)
{
    struct reply_call *call = &reply->calls[index];
    AUTO_FREE char *suffix = random_hex(8);
    AUTO_FREE char *invented = xformat("call_%s", suffix);
    for (size_t i = 0; i < index; i++) {
        if (text_equal(reply->calls[i].id, call->id))
            free_pointer(&call->id);
    }
    keep_first(&call->id, invented);
    keep_first(&call->name, "unnamed");
}

void reply_add_call(struct reply *reply, const char *name, const char *arguments)
{
    struct reply_call *call = new_call(reply, 0);
    call->name = xstrdup(name);
    buffer_add_text(&call->arguments, arguments);
    complete_call(reply, reply->call_count - 1);
}

bool reply_finish(struct reply *reply)
{
    /* The second round is the blank line that the last event may lack. */
    for (int round = 0; round < 2 && !reply->done && !reply->error.message; round++)
        take_line(reply);
    if (reply->plain.length && !reply->done && !reply->finish_reason && !reply->error.message)
        take_plain_body(reply);
    if (reply->error.message)
        return false;
    if (text_equal(reply->finish_reason, "error"))
        return error_set(&reply->error, "the server ended the reply with an error");
    reply->was_cut = !reply->done && !reply->finish_reason;
    if (reply->was_cut)
        return error_set(&reply->error, "the reply ended before it was complete");
    for (size_t i = 0; i < reply->call_count; i++)
        complete_call(reply, i);
    return true;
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
    json_t *entry =
        json_pack("{so ss s{so so}}", "id", json_text(call->id), "type", "function", "function",
                  "name", json_text(call->name), "arguments", json_text(arguments));
    if (call->extra_content)
        json_object_set(entry, "extra_content", call->extra_content);
    return entry;
}

json_t *reply_to_message(const struct reply *reply, bool with_calls)
{
    json_t *message =
        json_pack("{ss so}", "role", "assistant", "content", json_text(reply->content.data));
    if (reply->reasoning_field)
        json_set_text(message, reply->reasoning_field, reply->reasoning.data);
    if (reply->reasoning_details)
        json_object_set(message, "reasoning_details", reply->reasoning_details);
    for (size_t i = 0; with_calls && i < reply->call_count; i++)
        json_array_append_new(json_ensure(message, "tool_calls", JSON_ARRAY),
                              call_to_json(&reply->calls[i]));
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
    free(reply->finish_reason);
    json_decref(reply->fault);
    json_decref(reply->reasoning_details);
    buffer_release(&reply->content);
    buffer_release(&reply->reasoning);
    buffer_release(&reply->line);
    buffer_release(&reply->event);
    buffer_release(&reply->plain);
    error_release(&reply->error);
    *reply = (struct reply){.piece = reply->piece, .data = reply->data};
}
