/* Chat Completions, which most servers speak. */
#include "agent/http/http.h"
#include "agent/model/chat_reply.h"
#include "agent/model/wires.h"
#include "base/text.h"

static json_t *text_part(const char *text)
{
    return json_pack("{ss so}", "type", "text", "text", json_text(text));
}

static void add_images(json_t *parts, const json_t *message)
{
    const json_t *images = json_object_get(message, "images");
    for (size_t i = 0; i < json_array_size(images); i++)
        json_array_append_new(parts, json_pack("{ss s{so}}", "type", "image_url", "image_url",
                                               "url", wire_image_url(json_array_get(images, i))));
}

static json_t *write_user(const json_t *message)
{
    const char *text = json_get_text(message, "content");
    if (!json_array_size(json_object_get(message, "images")))
        return message_new("user", text);
    json_t *parts = json_pack("[o]", text_part(text));
    add_images(parts, message);
    return json_pack("{ss so}", "role", "user", "content", parts);
}

static json_t *write_call(const json_t *call, const json_t *extras)
{
    const char *id = json_get_text(call, "id");
    return json_pack("{ss ss s{sO sO} sO*}", "id", id, "type", "function", "function", "name",
                     json_object_get(call, "name"), "arguments", json_object_get(call, "arguments"),
                     "extra_content", json_object_get(extras, id));
}

static json_t *write_assistant(const json_t *message, struct wire_request *request)
{
    json_t *written = message_new("assistant", json_get_text(message, "content"));
    json_t *native = wire_native(message);
    json_object_update_missing(written, native);
    json_object_del(written, "extra_content");
    if (!json_object_get(written, "reasoning_content") && !wire_uses(request, FEATURE_BARE_REPLIES))
        json_set_text(written, "reasoning_content", "");
    const json_t *calls = json_object_get(message, "calls");
    for (size_t i = 0; i < json_array_size(calls); i++)
        json_array_append_new(
            json_ensure(written, "tool_calls", JSON_ARRAY),
            write_call(json_array_get(calls, i), json_object_get(native, "extra_content")));
    return written;
}

/* A result cannot hold an image, so a user's message after the last result gets the `parts`. */
static json_t *write_result(const json_t *message, json_t *parts)
{
    const char *id = json_get_text(message, "call_id");
    if (json_array_size(json_object_get(message, "images"))) {
        AUTO_FREE char *label = xformat("The result of the call %s includes this:", id);
        json_array_append_new(parts, text_part(label));
        add_images(parts, message);
    }
    json_t *written = message_new("tool", json_get_text(message, "content"));
    json_set_text(written, "tool_call_id", id);
    return written;
}

static json_t *write_messages(struct wire_request *request)
{
    json_t *written = json_pack("[o]", message_new("system", request->system));
    AUTO_JSON json_t *parts = json_array();
    for (size_t i = 0; i < json_array_size(request->messages); i++) {
        const json_t *message = json_array_get(request->messages, i);
        if (message_has_role(message, "tool"))
            json_array_append_new(written, write_result(message, parts));
        else if (message_has_role(message, "assistant"))
            json_array_append_new(written, write_assistant(message, request));
        else
            json_array_append_new(written, write_user(message));
        if (json_array_size(parts) &&
            !message_has_role(json_array_get(request->messages, i + 1), "tool")) {
            json_array_append_new(written, json_pack("{ss so}", "role", "user", "content", parts));
            parts = json_array();
        }
    }
    return written;
}

/* Servers such as llama.cpp and vLLM leave thinking to the model's chat template. */
static void add_effort(json_t *body, struct wire_request *request)
{
    const char *url = request->endpoint->url;
    const char *effort = wire_effort(request);
    if (!effort)
        return;
    if (http_has_host(url, "openrouter.ai")) {
        json_object_set_new(body, "reasoning", json_pack("{ss}", "effort", effort));
        return;
    }
    json_set_text(body, "reasoning_effort", effort);
    if (http_has_host(url, OPENAI_HOST) || !wire_uses(request, FEATURE_TEMPLATE_ARGUMENTS))
        return;
    bool thinks = request->settings->effort != EFFORT_OFF;
    json_object_set_new(body, "chat_template_kwargs",
                        json_pack("{sb ss*}", "enable_thinking", thinks, "reasoning_effort",
                                  thinks ? effort : NULL));
}

static json_t *write_request(struct wire_request *request)
{
    json_t *body =
        json_pack("{so so sb s{sb}}", "model", json_text(request->endpoint->model), "messages",
                  write_messages(request), "stream", true, "stream_options", "include_usage", true);
    wire_add_function_tools(body, request);
    wire_add_sampling(body, request);
    add_effort(body, request);
    if (request->settings->prompt_cache_key || http_has_host(request->endpoint->url, OPENAI_HOST))
        wire_add_cache_key(body, request);
    if (request->max_tokens && wire_uses(request, FEATURE_LIMIT))
        json_object_set_new(body,
                            wire_uses(request, FEATURE_OLD_LIMIT_NAME) ? "max_tokens"
                                                                       : "max_completion_tokens",
                            json_integer((json_int_t)request->max_tokens));
    return body;
}

const struct wire chat_wire = {
    .name = "chat_completions",
    .resource = "chat/completions",
    .add_headers = wire_add_bearer,
    .write = write_request,
    .format = &chat_reply_format,
};
