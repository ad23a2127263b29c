#include "agent/model/responses_reply.h"

#include "agent/model/parts.h"
#include "base/text.h"

/* `pending` holds counts, which this adds to and returns. */
static size_t tally(struct reply *reply, const char *name, size_t more)
{
    if (!reply->pending)
        reply->pending = json_object();
    size_t count = (size_t)json_get_integer(reply->pending, name) + more;
    json_object_set_new(reply->pending, name, json_integer((json_int_t)count));
    return count;
}

static json_t *members_to_send_back(const json_t *item)
{
    return json_pack("{ss* ss*}", "id", json_get_text(item, "id"), "phase",
                     json_get_text(item, "phase"));
}

static void take_message(struct reply *reply, const json_t *item)
{
    size_t start = tally(reply, "text", 0);
    bool was_streamed = reply->content.length > start;
    const json_t *pieces = json_object_get(item, "content");
    for (size_t i = 0; !was_streamed && i < json_array_size(pieces); i++) {
        reply_add_text(reply, false, json_get_text(json_array_get(pieces, i), "text"));
        reply_add_text(reply, false, json_get_text(json_array_get(pieces, i), "refusal"));
    }
    part_lengthen(parts_add(reply, "text", members_to_send_back(item)),
                  reply->content.length - start);
    tally(reply, "text", reply->content.length - start);
}

/* Items are taken only when they are done, since one that is announced may be cut short. */
static void take_item(struct reply *reply, json_t *item)
{
    const char *type = json_get_text(item, "type");
    tally(reply, "items", 1);
    if (text_equal(json_get_text(item, "status"), "incomplete"))
        reply->stop = STOP_LIMIT;
    if (text_equal(type, "message")) {
        take_message(reply, item);
    } else if (text_equal(type, "function_call")) {
        const json_t *arguments = json_object_get(item, "arguments");
        AUTO_FREE char *text = arguments ? json_as_text(arguments) : NULL;
        reply_add_call(reply, json_get_text(item, "call_id"), json_get_text(item, "name"), text);
        parts_add(reply, "call", members_to_send_back(item));
    } else if (text_equal(type, "reasoning")) {
        bool is_whole = !text_is_empty(json_get_text(item, "encrypted_content")) ||
                        json_array_size(json_object_get(item, "content"));
        if (is_whole)
            parts_add(reply, "reasoning", json_incref(item));
        else
            tally(reply, "lost", 1);
    }
}

static void read_stop(struct reply *reply, const json_t *response, const char *status)
{
    const char *reason = json_get_text(json_object_get(response, "incomplete_details"), "reason");
    /* llama.cpp calls a reply completed even when the limit has cut it. */
    bool used_all = reply->limit && reply->usage.completion >= reply->limit;
    if (text_equal(reason, "content_filter"))
        reply->stop = STOP_FILTER;
    else if (text_equal(status, "incomplete") || used_all)
        reply->stop = STOP_LIMIT;
    else if (!text_equal(status, "completed"))
        error_set(&reply->error, "the server ended the reply with an error");
    else if (!reply->stop)
        reply->stop = STOP_WHOLE;
}

/* `status` is what the event's name says, for a response that does not. */
static void read_response(struct reply *reply, const json_t *response, const char *status)
{
    const json_t *fault = json_object_get(response, "error");
    if (fault && !json_is_null(fault)) {
        reply_fail(reply, fault);
        return;
    }
    const json_t *output = json_object_get(response, "output");
    bool were_streamed = tally(reply, "items", 0) > 0;
    for (size_t i = 0; !were_streamed && i < json_array_size(output) && !reply->error.message; i++)
        take_item(reply, json_array_get(output, i));
    const json_t *usage = json_object_get(response, "usage");
    const json_t *details = json_object_get(usage, "input_tokens_details");
    reply_read_cost(reply, usage);
    reply_set_usage(reply, json_get_integer(usage, "input_tokens"),
                    json_get_integer(details, "cached_tokens"),
                    json_get_integer(usage, "output_tokens"));
    const char *own_status = json_get_text(response, "status");
    read_stop(reply, response, own_status ? own_status : status);
    reply->done = reply->stop != STOP_WHOLE || reply->call_count >= tally(reply, "calls", 0);
}

static void read_event(struct reply *reply, json_t *event)
{
    static const char *const texts[] = {"output_text.delta", "refusal.delta", NULL};
    static const char *const thoughts[] = {"reasoning_summary_text.delta", "reasoning_text.delta",
                                           NULL};
    static const char *const endings[] = {"completed", "incomplete", "failed", NULL};
    const char *type = json_get_text(event, "type");
    const char *name = type ? text_after(type, "response.") : NULL;
    json_t *item = json_object_get(event, "item");
    if (text_in(name, texts) || text_in(name, thoughts))
        reply_add_text(reply, text_in(name, thoughts), json_get_text(event, "delta"));
    else if (text_equal(name, "reasoning_summary_part.added") && reply->reasoning.length)
        reply_add_text(reply, true, "\n\n");
    else if (text_equal(name, "output_item.added"))
        tally(reply, "calls", text_equal(json_get_text(item, "type"), "function_call"));
    else if (text_equal(name, "output_item.done"))
        take_item(reply, item);
    else if (text_in(name, endings))
        read_response(reply, json_object_get(event, "response"), name);
}

static void read_whole(struct reply *reply, json_t *body)
{
    if (json_object_get(body, "output"))
        read_response(reply, body, "completed");
}

/* An item's id ties it to the reasoning before it, so it goes back only if that can. */
static void finish(struct reply *reply)
{
    for (size_t i = 0; tally(reply, "lost", 0) && i < json_array_size(reply->native); i++)
        json_object_del(json_object_get(json_array_get(reply->native, i), "members"), "id");
}

const struct reply_format responses_reply_format = {read_event, read_whole, .finish = finish};
