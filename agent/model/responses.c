/* OpenAI's Responses API, which is asked to store nothing. */
#include "agent/model/parts.h"
#include "agent/model/responses_reply.h"
#include "agent/model/wires.h"

enum {
    SMALLEST_LIMIT = 16
};

/* Returns the text alone where there is no image, since more servers take that. */
static json_t *text_and_images(const json_t *message)
{
    json_t *text = json_text(json_get_text(message, "content"));
    const json_t *images = json_object_get(message, "images");
    if (!json_array_size(images))
        return text;
    json_t *parts = json_pack("[{ss so}]", "type", "input_text", "text", text);
    for (size_t i = 0; i < json_array_size(images); i++)
        json_array_append_new(parts, json_pack("{ss so ss}", "type", "input_image", "image_url",
                                               wire_image_url(json_array_get(images, i)), "detail",
                                               "auto"));
    return parts;
}

static json_t *write_part(const json_t *part)
{
    const json_t *call = json_object_get(part, "call");
    json_t *item = NULL;
    if (part_is(part, "text"))
        item = json_pack("{ss ss ss s[{ss sO s[]}]}", "type", "message", "role", "assistant",
                         "status", "completed", "content", "type", "output_text", "text",
                         json_object_get(part, "text"), "annotations");
    else if (part_is(part, "call"))
        item = json_pack("{ss sO sO sO}", "type", "function_call", "call_id",
                         json_object_get(call, "id"), "name", json_object_get(call, "name"),
                         "arguments", json_object_get(call, "arguments"));
    else
        item = json_object();
    json_object_update_missing(item, json_object_get(part, "members"));
    return item;
}

static void add_items(json_t *input, const json_t *message)
{
    if (message_has_role(message, "assistant")) {
        AUTO_JSON json_t *parts = parts_of(message);
        for (size_t i = 0; i < json_array_size(parts); i++)
            json_array_append_new(input, write_part(json_array_get(parts, i)));
    } else if (message_has_role(message, "tool")) {
        json_array_append_new(input,
                              json_pack("{ss so so}", "type", "function_call_output", "call_id",
                                        json_text(json_get_text(message, "call_id")), "output",
                                        text_and_images(message)));
    } else {
        json_array_append_new(input, json_pack("{ss ss so}", "type", "message", "role", "user",
                                               "content", text_and_images(message)));
    }
}

/* Without `strict: false`, the service makes every optional argument required. */
static json_t *write_tool(json_t *tool)
{
    json_t *written = json_pack("{ss sb}", "type", "function", "strict", false);
    json_object_update(written, tool);
    return written;
}

static void add_reasoning(json_t *body, struct wire_request *request)
{
    const char *effort = wire_effort(request);
    if (!effort)
        return;
    bool shows =
        request->settings->effort != EFFORT_OFF && wire_uses(request, FEATURE_REASONING_SUMMARY);
    json_object_set_new(body, "reasoning",
                        json_pack("{ss ss*}", "effort", effort, "summary", shows ? "auto" : NULL));
}

static void add_limit(json_t *body, struct wire_request *request)
{
    if (!request->max_tokens || !wire_uses(request, FEATURE_LIMIT)) {
        request->max_tokens = 0;
        return;
    }
    if (request->max_tokens < SMALLEST_LIMIT)
        request->max_tokens = SMALLEST_LIMIT;
    json_object_set_new(body, "max_output_tokens", json_integer((json_int_t)request->max_tokens));
}

static json_t *write_request(struct wire_request *request)
{
    json_t *body = json_pack("{so sb sb}", "model", json_text(request->endpoint->model), "stream",
                             true, "store", false);
    add_limit(body, request);
    wire_add_sampling(body, request);
    add_reasoning(body, request);
    wire_add_cache_key(body, request);
    for (size_t i = 0; i < json_array_size(request->tools); i++)
        json_array_append_new(json_ensure(body, "tools", JSON_ARRAY),
                              write_tool(json_array_get(request->tools, i)));
    json_set_text(body, "instructions", request->system);
    json_t *input = json_ensure(body, "input", JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(request->messages); i++)
        add_items(input, json_array_get(request->messages, i));
    return body;
}

const struct wire responses_wire = {
    .name = "responses",
    .resource = "responses",
    .add_headers = wire_add_bearer,
    .write = write_request,
    .format = &responses_reply_format,
    .needs_plain_ids = true,
};
