#include "tests/support/wire_rules.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"
#include "tests/support/model.h"

static bool has(const json_t *object, const char *key, const char *value)
{
    return text_equal(json_get_text(object, key), value);
}

static const char *unknown_member(json_t *object, const char *known)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        if (!strstr(fmt(" %s ", known), fmt(" %s ", key)))
            return fmt("unknown member %s", key);
    }
    return NULL;
}

/* The calls of a conversation: all that were made, and those that still lack a result. */
struct pairing {
    struct strings made;
    struct strings open;
};

static void pairing_release(struct pairing *pairing)
{
    strings_release(&pairing->made);
    strings_release(&pairing->open);
}

static const char *open_call(struct pairing *pairing, const char *id)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (text_is_empty(id) || id[strspn(id, plain)] || strlen(id) > 64 ||
        strings_contain(&pairing->made, id))
        return "a call's id is malformed or not unique";
    strings_add(&pairing->made, id);
    strings_add(&pairing->open, id);
    return NULL;
}

static const char *close_call(struct pairing *pairing, const char *id)
{
    return id && strings_remove_equal(&pairing->open, id) ? NULL : "a result has no call";
}

static void add_unmarked(struct buffer *history, const json_t *blocks)
{
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        AUTO_JSON json_t *block = json_deep_copy(json_array_get(blocks, i));
        json_object_del(block, "cache_control");
        if (!has(block, "type", "thinking"))
            buffer_add_text(history, keep(json_to_line(block)));
    }
}

/* Returns what a signature is bound to, which is all before the turn with that index. */
static const char *history_before(const json_t *body, size_t turn)
{
    struct buffer history = {0};
    const json_t *turns = json_object_get(body, "messages");
    add_unmarked(&history, json_object_get(body, "tools"));
    add_unmarked(&history, json_object_get(body, "system"));
    for (size_t i = 0; i < turn && i < json_array_size(turns); i++)
        add_unmarked(&history, json_object_get(json_array_get(turns, i), "content"));
    return keep(buffer_take(&history));
}

/* Returns the number of the request that the seal answered, or -1 unless that went to `path`. */
static int origin_of(const char *seal, const char *path)
{
    const char *digits = seal ? text_after(seal, "seal-") : NULL;
    int number = digits ? (int)strtol(digits, NULL, 10) : -1;
    return number >= 0 && strstr(model_headers(number), path) ? number : -1;
}

static const char *check_thinking(const json_t *body, size_t turn, const json_t *block)
{
    int origin = origin_of(json_get_text(block, "signature"), "/messages ");
    if (origin < 0 || !has(block, "thinking", "hm, é") || json_object_size(block) != 3)
        return "a thought was changed";
    AUTO_JSON json_t *earlier = json_loads(model_request(origin), 0, NULL);
    bool holds = text_equal(history_before(earlier, SIZE_MAX), history_before(body, turn));
    return holds ? NULL : "a thought is bound to other messages";
}

static const char *check_block(const json_t *body, size_t turn, const json_t *block,
                               struct pairing *pairing)
{
    if (has(block, "type", "thinking"))
        return check_thinking(body, turn, block);
    if (has(block, "type", "tool_result"))
        return close_call(pairing, json_get_text(block, "tool_use_id"));
    if (has(block, "type", "tool_use"))
        return json_is_object(json_object_get(block, "input"))
                   ? open_call(pairing, json_get_text(block, "id"))
                   : "a call's input is no object";
    if (pairing->open.count && turn % 2 == 0)
        return "the results must come first";
    if (has(block, "type", "text"))
        return *keep(text_trimmed(json_get_text(block, "text"))) ? NULL : "a text is blank";
    return has(block, "type", "image") ? NULL : "a block has an unknown type";
}

static const char *check_messages(json_t *body, const char *headers)
{
    AUTO(pairing) pairing = {0};
    const json_t *turns = json_object_get(body, "messages");
    if (!strstr(headers, "anthropic-version: 2023-06-01") || !json_get_integer(body, "max_tokens"))
        return "the version or the limit is missing";
    const char *fault = unknown_member(body, "model messages max_tokens system tools stream "
                                             "thinking output_config temperature top_p");
    for (size_t turn = 0; !fault && turn < json_array_size(turns); turn++) {
        const json_t *message = json_array_get(turns, turn);
        const json_t *blocks = json_object_get(message, "content");
        if (!has(message, "role", turn % 2 ? "assistant" : "user") || !json_array_size(blocks))
            return "a turn is empty or out of order";
        for (size_t i = 0; !fault && i < json_array_size(blocks); i++)
            fault = check_block(body, turn, json_array_get(blocks, i), &pairing);
    }
    if (!fault && (pairing.open.count || json_array_size(turns) % 2 == 0))
        return "the last turn must be the user's, with every result";
    return fault;
}

static const char *check_item(const json_t *items, size_t index, struct pairing *pairing)
{
    const json_t *item = json_array_get(items, index);
    const json_t *next = json_array_get(items, index + 1);
    if (has(item, "type", "function_call_output"))
        return close_call(pairing, json_get_text(item, "call_id"));
    if (json_object_get(item, "id") && !has(item, "type", "reasoning") &&
        !json_object_get(json_array_get(items, index - 1), "id"))
        return "an item came without the thought before it";
    if (has(item, "type", "function_call"))
        return open_call(pairing, json_get_text(item, "call_id"));
    if (!has(item, "type", "reasoning"))
        return has(item, "type", "message") ? NULL : "an item has an unknown type";
    if (origin_of(json_get_text(item, "encrypted_content"), "/responses ") < 0)
        return "a thought was changed";
    return json_object_get(next, "id") ? NULL : "a thought leads to nothing";
}

static const char *check_responses(json_t *body)
{
    AUTO(pairing) pairing = {0};
    const json_t *items = json_object_get(body, "input");
    const json_t *tool = json_array_get(json_object_get(body, "tools"), 0);
    if (!json_is_false(json_object_get(body, "store")) ||
        (tool && !json_is_false(json_object_get(tool, "strict"))))
        return "store and strict must be false";
    const char *fault =
        unknown_member(body, "model input instructions tools stream store reasoning "
                             "max_output_tokens prompt_cache_key temperature top_p");
    for (size_t i = 0; !fault && i < json_array_size(items); i++)
        fault = check_item(items, i, &pairing);
    return !fault && pairing.open.count ? "a call has no result" : fault;
}

const char *wire_objection(int request)
{
    const char *headers = model_headers(request);
    bool is_messages = strstr(headers, "/messages HTTP") != NULL;
    if (!is_messages && !strstr(headers, "/responses HTTP"))
        return NULL;
    AUTO_JSON json_t *body = json_loads(model_request(request), 0, NULL);
    return is_messages ? check_messages(body, headers) : check_responses(body);
}
