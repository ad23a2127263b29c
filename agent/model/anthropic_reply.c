#include "agent/model/anthropic_reply.h"

#include <stdint.h>
#include <string.h>

#include "agent/model/parts.h"
#include "base/text.h"

/* `pending` has the counts so far under "usage", and each block's part under its index. */
static json_t *pending_of(struct reply *reply)
{
    if (!reply->pending)
        reply->pending = json_object();
    return reply->pending;
}

static void add_text(struct reply *reply, json_t *part, bool reasoning, const char *text)
{
    reply_add_text(reply, reasoning, text);
    part_lengthen(part, text ? strlen(text) : 0);
}

static json_t *start_call(struct reply *reply, const json_t *block, json_int_t index)
{
    struct reply_call *call = reply_open_call(reply, index);
    call->id = xstrdup(json_get_text(block, "id"));
    call->name = xstrdup(json_get_text(block, "name"));
    const json_t *input = json_object_get(block, "input");
    AUTO_FREE char *whole = json_object_size(input) ? json_to_line(input) : NULL;
    buffer_add_text(&call->arguments, whole ? whole : "");
    return parts_add(reply, "call", NULL);
}

static void start_block(struct reply *reply, const json_t *block, json_int_t index)
{
    const char *type = json_get_text(block, "type");
    json_t *part = NULL;
    if (text_equal(type, "text")) {
        part = parts_add(reply, "text", NULL);
        add_text(reply, part, false, json_get_text(block, "text"));
    } else if (text_equal(type, "thinking") || text_equal(type, "redacted_thinking")) {
        part = parts_add(reply, "reasoning", json_deep_copy(block));
        add_text(reply, part, true, json_get_text(block, "thinking"));
    } else if (text_equal(type, "tool_use")) {
        part = start_call(reply, block, index);
    }
    AUTO_FREE char *key = xformat("%lld", (long long)index);
    json_object_set(pending_of(reply), key, part ? part : json_null());
}

static void add_arguments(struct reply *reply, json_int_t index, const char *text)
{
    for (size_t i = reply->call_count; text && i-- > 0;) {
        if (reply->calls[i].index == index) {
            buffer_add_text(&reply->calls[i].arguments, text);
            return;
        }
    }
}

static void add_signature(json_t *block, const char *more)
{
    const char *before = json_get_text(block, "signature");
    AUTO_FREE char *whole = xformat("%s%s", before ? before : "", more);
    json_set_text(block, "signature", whole);
}

static void add_delta(struct reply *reply, const json_t *delta, json_int_t index)
{
    AUTO_FREE char *key = xformat("%lld", (long long)index);
    json_t *part = json_object_get(reply->pending, key);
    if (part_is(part, "call"))
        add_arguments(reply, index, json_get_text(delta, "partial_json"));
    else if (!part_is(part, "reasoning"))
        add_text(reply, part, false, json_get_text(delta, "text"));
    else if (json_get_text(delta, "signature"))
        add_signature(json_object_get(part, "members"), json_get_text(delta, "signature"));
    else
        add_text(reply, part, true, json_get_text(delta, "thinking"));
}

/* Later counts are totals, and replace earlier ones. input_tokens leaves out the cached ones. */
static void read_usage(struct reply *reply, json_t *news)
{
    json_t *usage = json_ensure(pending_of(reply), "usage", JSON_OBJECT);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (news, key, value) {
        if (json_integer_value(value) > 0 && json_integer_value(value) <= INT32_MAX)
            json_object_set(usage, key, value);
    }
    json_int_t cached = json_get_integer(usage, "cache_read_input_tokens");
    json_int_t written = json_get_integer(usage, "cache_creation_input_tokens");
    reply_read_cost(reply, news);
    reply_set_usage(reply, json_get_integer(usage, "input_tokens") + cached + written, cached,
                    json_get_integer(usage, "output_tokens"));
}

static void read_stop_reason(struct reply *reply, const char *reason)
{
    static const char *const whole[] = {"end_turn", "tool_use", "stop_sequence", NULL};
    reply->has_filled_context |= text_equal(reason, "model_context_window_exceeded");
    if (text_in(reason, whole))
        reply->stop = STOP_WHOLE;
    else if (text_equal(reason, "pause_turn"))
        reply->stop = STOP_PAUSED;
    else if (text_equal(reason, "max_tokens") || reply->has_filled_context)
        reply->stop = STOP_LIMIT;
    else if (text_equal(reason, "refusal"))
        reply->stop = STOP_FILTER;
    else if (reason)
        error_set(&reply->error, "the server stopped the reply early, with the reason %.60s",
                  reason);
}

static void read_event(struct reply *reply, json_t *event)
{
    const char *type = json_get_text(event, "type");
    const json_t *delta = json_object_get(event, "delta");
    if (text_equal(type, "message_start")) {
        read_usage(reply, json_object_get(json_object_get(event, "message"), "usage"));
    } else if (text_equal(type, "content_block_start")) {
        start_block(reply, json_object_get(event, "content_block"),
                    json_get_integer(event, "index"));
    } else if (text_equal(type, "content_block_delta")) {
        add_delta(reply, delta, json_get_integer(event, "index"));
    } else if (text_equal(type, "message_delta")) {
        read_stop_reason(reply, json_get_text(delta, "stop_reason"));
        read_usage(reply, json_object_get(event, "usage"));
    } else if (text_equal(type, "message_stop")) {
        /* A gateway that has lost its provider may close the message without a reason. */
        reply->done = reply->stop != STOP_UNSAID;
    }
}

static void read_whole(struct reply *reply, json_t *body)
{
    const json_t *blocks = json_object_get(body, "content");
    for (size_t i = 0; i < json_array_size(blocks) && !reply->error.message; i++)
        start_block(reply, json_array_get(blocks, i), (json_int_t)i);
    read_stop_reason(reply, json_get_text(body, "stop_reason"));
    read_usage(reply, json_object_get(body, "usage"));
    reply->done = reply->stop != STOP_UNSAID;
}

/* Gives each block of thinking its share of the reasoning. */
static void finish(struct reply *reply)
{
    const char *rest = buffer_text(&reply->reasoning);
    for (size_t i = 0; i < json_array_size(reply->native); i++) {
        json_t *part = json_array_get(reply->native, i);
        if (!part_is(part, "reasoning"))
            continue;
        AUTO_FREE char *share = xstrndup(rest, part_length(part));
        if (*share)
            json_set_text(json_object_get(part, "members"), "thinking", share);
        rest += strlen(share);
        json_object_del(part, "length");
    }
}

const struct reply_format anthropic_reply_format = {read_event, read_whole, .finish = finish};
