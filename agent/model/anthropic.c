/* Anthropic's Messages API. */
#include <string.h>

#include "agent/http/http.h"
#include "agent/model/anthropic_reply.h"
#include "agent/model/parts.h"
#include "agent/model/wires.h"
#include "base/text.h"

/* The API needs a limit. Current models take the usual one, and older ones the low one. */
enum {
    USUAL_LIMIT = 32000,
    LOW_LIMIT = 8192,
    LIMIT_IN_A_FULL_CONTEXT = 4096,
    SMALLEST_BUDGET = 1024,
};

/* Gateways that speak this API differ in the header in which they look for the key. */
static void add_headers(struct strings *headers, const struct endpoint *endpoint)
{
    strings_add(headers, "anthropic-version: 2023-06-01");
    if (endpoint->key)
        strings_format(headers, "x-api-key: %s", endpoint->key);
    if (!http_has_host(endpoint->url, ANTHROPIC_HOST))
        wire_add_bearer(headers, endpoint);
}

/* A block of blank text is refused. */
static void add_text(json_t *blocks, const char *text)
{
    if (text[strspn(text, " \t\r\n\f\v")])
        json_array_append_new(blocks,
                              json_pack("{ss so}", "type", "text", "text", json_text(text)));
}

static json_t *text_and_images(const json_t *message)
{
    json_t *blocks = json_array();
    const json_t *images = json_object_get(message, "images");
    add_text(blocks, json_get_text(message, "content"));
    for (size_t i = 0; i < json_array_size(images); i++) {
        const json_t *image = json_array_get(images, i);
        json_array_append_new(blocks, json_pack("{ss s{ss sO sO}}", "type", "image", "source",
                                                "type", "base64", "media_type",
                                                json_object_get(image, "media_type"), "data",
                                                json_object_get(image, "data")));
    }
    if (!json_array_size(blocks))
        add_text(blocks, "(empty)");
    return blocks;
}

/* A result that is marked as an error may hold only text. */
static json_t *result_blocks(const json_t *message)
{
    bool is_error = json_is_true(json_object_get(message, "is_error")) &&
                    !json_array_size(json_object_get(message, "images"));
    return json_pack("[{ss so so so*}]", "type", "tool_result", "tool_use_id",
                     json_text(json_get_text(message, "call_id")), "content",
                     text_and_images(message), "is_error", is_error ? json_true() : NULL);
}

static json_t *write_call(const json_t *call)
{
    AUTO_JSON json_t *input = json_loads(json_get_text(call, "arguments"), JSON_ALLOW_NUL, NULL);
    return json_pack("{ss sO sO so}", "type", "tool_use", "id", json_object_get(call, "id"), "name",
                     json_object_get(call, "name"), "input",
                     json_is_object(input) ? json_incref(input) : json_object());
}

static json_t *assistant_blocks(const json_t *message)
{
    json_t *blocks = json_array();
    AUTO_JSON json_t *parts = parts_of(message);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        if (part_is(part, "text"))
            add_text(blocks, json_get_text(part, "text"));
        else if (part_is(part, "call"))
            json_array_append_new(blocks, write_call(json_object_get(part, "call")));
        else
            json_array_append(blocks, json_object_get(part, "members"));
    }
    return blocks;
}

/* Neighbours of one role become one turn. Takes `blocks`. */
static void add_turn(json_t *turns, const char *role, json_t *blocks)
{
    const json_t *last = json_array_get(turns, json_array_size(turns) - 1);
    if (message_has_role(last, role))
        json_array_extend(json_object_get(last, "content"), blocks);
    else if (json_array_size(blocks))
        json_array_append_new(turns, json_pack("{ss sO}", "role", role, "content", blocks));
    json_decref(blocks);
}

static json_t *write_turns(const json_t *messages)
{
    json_t *turns = json_array();
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        if (message_has_role(message, "assistant"))
            add_turn(turns, "assistant", assistant_blocks(message));
        else if (message_has_role(message, "tool"))
            add_turn(turns, "user", result_blocks(message));
        else
            add_turn(turns, "user", text_and_images(message));
    }
    return turns;
}

static void mark_last(const json_t *blocks)
{
    json_object_set_new(json_array_get(blocks, json_array_size(blocks) - 1), "cache_control",
                        json_pack("{ss}", "type", "ephemeral"));
}

/* The system prompt's mark serves the next conversation, and the last turn's the next request. A
 * mark looks back only 20 blocks, so one also stays where the request before ended. */
static void add_cache_marks(const json_t *body)
{
    const json_t *turns = json_object_get(body, "messages");
    mark_last(json_object_get(body, "system"));
    for (size_t i = json_array_size(turns), marked = 0; marked < 2 && i-- > 0;) {
        if (message_has_role(json_array_get(turns, i), "user")) {
            mark_last(json_object_get(json_array_get(turns, i), "content"));
            marked++;
        }
    }
}

static size_t choose_limit(struct wire_request *request)
{
    size_t limit = request->max_tokens;
    if (!limit && request->settings->max_tokens >= 1)
        return LIMIT_IN_A_FULL_CONTEXT;
    if (!limit || (limit > USUAL_LIMIT && !wire_uses(request, FEATURE_LIMIT)))
        limit = USUAL_LIMIT;
    return limit <= LOW_LIMIT || wire_uses(request, FEATURE_USUAL_LIMIT) ? limit : LOW_LIMIT;
}

/* The budget counts towards the limit, and must leave room for the answer. */
static void add_budget(json_t *body, enum effort effort, size_t limit)
{
    static const size_t budgets[] = {
        [EFFORT_LOW] = 2048, [EFFORT_MEDIUM] = 8192, [EFFORT_HIGH] = 16384, [EFFORT_XHIGH] = 24576};
    size_t most = limit / 4 * 3;
    size_t budget = budgets[effort] < most ? budgets[effort] : most;
    json_object_set_new(
        body, "thinking",
        json_pack("{ss sI}", "type", "enabled", "budget_tokens",
                  (json_int_t)(budget < SMALLEST_BUDGET ? SMALLEST_BUDGET : budget)));
}

static void add_thinking(json_t *body, struct wire_request *request)
{
    enum effort effort = request->settings->effort;
    if (effort == EFFORT_DEFAULT || !wire_uses(request, FEATURE_THINKING))
        return;
    if (effort == EFFORT_OFF) {
        json_object_set_new(body, "thinking", json_pack("{ss}", "type", "disabled"));
    } else if (!wire_uses(request, FEATURE_ADAPTIVE_THINKING)) {
        add_budget(body, effort, request->max_tokens);
    } else {
        bool shows = wire_uses(request, FEATURE_REASONING_SUMMARY);
        json_object_set_new(
            body, "thinking",
            json_pack("{ss ss*}", "type", "adaptive", "display", shows ? "summarized" : NULL));
        if (wire_uses(request, FEATURE_EFFORT))
            json_object_set_new(body, "output_config",
                                json_pack("{ss}", "effort", effort_name(effort)));
    }
}

static json_t *write_tool(const json_t *tool)
{
    return json_pack("{sO sO* sO}", "name", json_object_get(tool, "name"), "description",
                     json_object_get(tool, "description"), "input_schema",
                     json_object_get(tool, "parameters"));
}

static json_t *write_request(struct wire_request *request)
{
    request->max_tokens = choose_limit(request);
    json_t *body = json_pack("{so sb sI}", "model", json_text(request->endpoint->model), "stream",
                             true, "max_tokens", (json_int_t)request->max_tokens);
    wire_add_sampling(body, request);
    add_thinking(body, request);
    for (size_t i = 0; i < json_array_size(request->tools); i++)
        json_array_append_new(json_ensure(body, "tools", JSON_ARRAY),
                              write_tool(json_array_get(request->tools, i)));
    add_text(json_ensure(body, "system", JSON_ARRAY), request->system);
    json_object_set_new(body, "messages", write_turns(request->messages));
    /* Writing to the cache costs more, and no request follows one without tools, for a summary. */
    if (request->tools && request->settings->prompt_cache && wire_uses(request, FEATURE_CACHE))
        add_cache_marks(body);
    return body;
}

const struct wire anthropic_wire = {
    .name = "anthropic",
    .resource = "messages",
    .add_headers = add_headers,
    .write = write_request,
    .format = &anthropic_reply_format,
    .binds_reasoning = true,
    .needs_plain_ids = true,
};
