#include "agent/model/chat_reply.h"

#include "base/text.h"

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
    return reply_open_call(reply, json_integer_value(index));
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
    call = reply_open_call(reply, call->index);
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

/* A block of reasoning_details comes in pieces that share its type and index. */
static void add_detail(json_t *details, json_t *piece)
{
    static const char *const growing[] = {"text", "summary", NULL};
    json_t *last = json_array_get(details, json_array_size(details) - 1);
    if (json_object_get(piece, "data") ||
        !json_equal(json_object_get(last, "type"), json_object_get(piece, "type")) ||
        !json_equal(json_object_get(last, "index"), json_object_get(piece, "index"))) {
        json_array_append(details, piece);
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

static json_t *native_of(struct reply *reply)
{
    if (!reply->native)
        reply->native = json_object();
    return reply->native;
}

/* The reasoning goes back in the field in which it came, and DeepSeek wants an empty one too. */
static void add_reasoning(struct reply *reply, const json_t *delta)
{
    const char *content = json_get_text(delta, "reasoning_content");
    const char *other = json_get_text(delta, "reasoning");
    bool has_other = text_is_empty(content) && !text_is_empty(other);
    reply_add_text(reply, true, has_other ? other : content);
    if (has_other || !text_is_empty(content) || (content && !reply->pending)) {
        json_release(&reply->pending);
        reply->pending = json_string(has_other ? "reasoning" : "reasoning_content");
    }
    const json_t *details = json_object_get(delta, "reasoning_details");
    for (size_t i = 0; i < json_array_size(details); i++)
        add_detail(json_ensure(native_of(reply), "reasoning_details", JSON_ARRAY),
                   json_array_get(details, i));
}

/* Mistral's reasoning models give a list of parts, with the thinking in a list of its own. */
static void add_content(struct reply *reply, const json_t *content)
{
    reply_add_text(reply, false, json_string_value(content));
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *part = json_array_get(content, i);
        const json_t *thoughts = json_object_get(part, "thinking");
        for (size_t j = 0; j < json_array_size(thoughts); j++)
            reply_add_text(reply, true, json_get_text(json_array_get(thoughts, j), "text"));
        reply_add_text(reply, false, json_get_text(part, "text"));
    }
}

static void add_delta(struct reply *reply, const json_t *delta)
{
    add_reasoning(reply, delta);
    add_content(reply, json_object_get(delta, "content"));
    reply_add_text(reply, false, json_get_text(delta, "refusal"));
    const json_t *fragments = json_object_get(delta, "tool_calls");
    for (size_t i = 0; i < json_array_size(fragments) && !reply->error.message; i++)
        add_fragment(reply, json_array_get(fragments, i));
}

static void read_finish_reason(struct reply *reply, const char *reason)
{
    static const char *const limits[] = {"length", "max_tokens", "model_length", NULL};
    /* DeepSeek, vLLM and Z.ai give these to a reply that they could not finish. */
    static const char *const cuts[] = {"insufficient_system_resource", "abort", "network_error",
                                       NULL};
    reply->was_cut = text_in(reason, cuts);
    if (reply->was_cut)
        error_set(&reply->error, "the server stopped the reply early, with the reason %s", reason);
    else if (text_equal(reason, "error"))
        error_set(&reply->error, "the server ended the reply with an error");
    else if (text_in(reason, limits))
        reply->stop = STOP_LIMIT;
    else if (text_equal(reason, "content_filter"))
        reply->stop = STOP_FILTER;
    else if (!text_is_empty(reason) && !reply->stop)
        reply->stop = STOP_WHOLE;
}

/* The total is preferred, since some servers leave the reasoning out of completion_tokens. */
static void read_usage(struct reply *reply, const json_t *usage)
{
    json_int_t prompt = json_get_integer(usage, "prompt_tokens");
    json_int_t total = json_get_integer(usage, "total_tokens");
    const json_t *details = json_object_get(usage, "prompt_tokens_details");
    reply_read_cost(reply, usage);
    if (prompt >= 0 && total >= 0)
        reply_set_usage(reply, prompt, json_get_integer(details, "cached_tokens"),
                        total ? total - prompt : json_get_integer(usage, "completion_tokens"));
}

static void read_event(struct reply *reply, json_t *chunk)
{
    const json_t *choice = json_array_get(json_object_get(chunk, "choices"), 0);
    const json_t *fault = json_object_get(choice, "error");
    if (fault && !json_is_null(fault)) {
        reply_fail(reply, fault);
        return;
    }
    const json_t *delta = json_object_get(choice, "delta");
    add_delta(reply, delta ? delta : json_object_get(choice, "message"));
    read_finish_reason(reply, json_get_text(choice, "finish_reason"));
    read_usage(reply, json_object_get(chunk, "usage"));
}

static void read_whole(struct reply *reply, json_t *body)
{
    read_event(reply, body);
    reply->done = json_object_get(body, "choices") != NULL;
}

static void finish(struct reply *reply)
{
    if (reply->pending)
        json_set_text(native_of(reply), json_string_value(reply->pending), reply->reasoning.data);
    for (size_t i = 0; i < reply->call_count; i++) {
        const struct reply_call *call = &reply->calls[i];
        if (call->extra_content)
            json_object_set(json_ensure(native_of(reply), "extra_content", JSON_OBJECT), call->id,
                            call->extra_content);
    }
}

const struct reply_format chat_reply_format = {read_event, read_whole, finish,
                                               .ends_with_done = true};
