/* Ollama's own API, which alone lets a request choose its context and forbid cutting it. */
#include "agent/model/wires.h"
#include "base/text.h"

static json_t *write_call(const json_t *call)
{
    json_t *arguments = json_loads(json_get_text(call, "arguments"), 0, NULL);
    if (!json_is_object(arguments)) {
        json_decref(arguments);
        arguments = json_object();
    }
    return json_pack("{sO s{sO so}}", "id", json_object_get(call, "id"), "function", "name",
                     json_object_get(call, "name"), "arguments", arguments);
}

/* Templates know a result by its tool's name. `names` has that for the id of each call so far. */
static json_t *write_message(const json_t *message, json_t *names)
{
    json_t *written =
        message_new(json_get_text(message, "role"), json_get_text(message, "content"));
    const json_t *images = json_object_get(message, "images");
    const json_t *calls = json_object_get(message, "calls");
    const char *thinking = json_get_text(wire_native(message), "thinking");
    const char *answered = json_get_text(message, "call_id");
    if (thinking)
        json_set_text(written, "thinking", thinking);
    for (size_t i = 0; i < json_array_size(images); i++)
        json_array_append(json_ensure(written, "images", JSON_ARRAY),
                          json_object_get(json_array_get(images, i), "data"));
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        json_array_append_new(json_ensure(written, "tool_calls", JSON_ARRAY), write_call(call));
        json_object_set(names, json_get_text(call, "id"), json_object_get(call, "name"));
    }
    if (answered) {
        json_set_text(written, "tool_call_id", answered);
        json_set_text(written, "tool_name", json_get_text(names, answered));
    }
    return written;
}

static json_t *write_options(struct wire_request *request)
{
    json_t *options = json_pack("{sI}", "num_ctx", (json_int_t)request->context_size);
    if (request->max_tokens)
        json_object_set_new(options, "num_predict", json_integer((json_int_t)request->max_tokens));
    wire_add_sampling(options, request);
    return options;
}

/* Ollama has no level above "high". */
static void add_effort(json_t *body, struct wire_request *request)
{
    enum effort effort = request->settings->effort;
    if (!wire_effort(request))
        return;
    if (effort == EFFORT_OFF)
        json_object_set_new(body, "think", json_false());
    else
        json_set_text(body, "think", effort_name(effort == EFFORT_XHIGH ? EFFORT_HIGH : effort));
}

/* Left to itself, Ollama drops old messages to make a request fit (`truncate`), and more of them
 * to make room for a long reply (`shift`). */
static json_t *write_request(struct wire_request *request)
{
    AUTO_JSON json_t *names = json_object();
    json_t *messages = json_pack("[o]", message_new("system", request->system));
    for (size_t i = 0; i < json_array_size(request->messages); i++)
        json_array_append_new(messages, write_message(json_array_get(request->messages, i), names));
    json_t *body = json_pack("{so so sb sb sb so}", "model", json_text(request->endpoint->model),
                             "messages", messages, "stream", true, "truncate", false, "shift",
                             false, "options", write_options(request));
    wire_add_function_tools(body, request);
    add_effort(body, request);
    return body;
}

static void read_call(struct reply *reply, const json_t *call)
{
    const json_t *function = json_object_get(call, "function");
    const json_t *given = json_object_get(function, "arguments");
    AUTO_FREE char *arguments = given && !json_is_null(given) ? json_as_text(given) : NULL;
    reply_add_call(reply, json_get_text(call, "id"), json_get_text(function, "name"), arguments);
}

static void read_line(struct reply *reply, json_t *line)
{
    const json_t *message = json_object_get(line, "message");
    const json_t *calls = json_object_get(message, "tool_calls");
    reply_add_text(reply, true, json_get_text(message, "thinking"));
    reply_add_text(reply, false, json_get_text(message, "content"));
    for (size_t i = 0; i < json_array_size(calls) && !reply->error.message; i++)
        read_call(reply, json_array_get(calls, i));
    if (!json_is_true(json_object_get(line, "done")))
        return;
    reply->done = true;
    reply->stop =
        text_equal(json_get_text(line, "done_reason"), "length") ? STOP_LIMIT : STOP_WHOLE;
    reply_set_usage(reply, json_get_integer(line, "prompt_eval_count"), 0,
                    json_get_integer(line, "eval_count"));
}

static void keep_thinking(struct reply *reply)
{
    if (reply->reasoning.length)
        reply->native = json_pack("{so}", "thinking", json_text(reply->reasoning.data));
}

static const struct reply_format format = {
    .read_event = read_line,
    .read_whole = read_line,
    .finish = keep_thinking,
    .has_json_lines = true,
};

const struct wire ollama_wire = {
    .name = "ollama",
    .resource = "api/chat",
    .is_at_root = true,
    .add_headers = wire_add_bearer,
    .write = write_request,
    .format = &format,
};
