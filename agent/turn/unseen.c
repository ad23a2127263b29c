#include "agent/turn/unseen.h"

#include "agent/history/message.h"
#include "agent/history/tokens.h"
#include "base/text.h"

enum {
    /* With less, a result would be little but the note that says it was shortened. */
    LEAST_SHARE = 160,
    NOTE_TOKENS = 60,
};

#define SHORTENED                                                                                  \
    "\n[This result is shortened to fit the context. If you need the rest, ask for one smaller "   \
    "part at a time.]"
#define IMAGES_LEFT_OUT "\n[Images are left out here, to fit the context.]"

size_t unseen_start(const struct conversation *conversation)
{
    size_t length = conversation_length(conversation);
    for (size_t i = length; i-- > 0;) {
        const json_t *message = json_array_get(conversation->messages, i);
        if (message_has_role(message, "assistant"))
            return json_object_get(message, "calls") ? i : length;
    }
    return length;
}

/* The caller owns the list. */
static json_t *list_results(const struct conversation *conversation)
{
    json_t *results = json_array();
    for (size_t i = unseen_start(conversation); i < conversation_length(conversation); i++) {
        json_t *message = json_array_get(conversation->messages, i);
        if (message_has_role(message, "tool"))
            json_array_append(results, message);
    }
    return results;
}

size_t unseen_result_tokens(const struct conversation *conversation)
{
    AUTO_JSON json_t *results = list_results(conversation);
    return tokens_in_messages(results, 0, json_array_size(results));
}

/* Returns how many tokens one result may keep. */
static size_t share_of(const json_t *results, size_t budget)
{
    size_t count = json_array_size(results);
    AUTO_FREE size_t *sizes = xcalloc(count + 1, sizeof(*sizes));
    for (size_t i = 0; i < count; i++)
        sizes[i] = tokens_in_message(json_array_get(results, i));
    size_t share = tokens_fair_share(sizes, count, budget);
    return share > LEAST_SHARE ? share : LEAST_SHARE;
}

bool unseen_can_shorten(const struct conversation *conversation, size_t budget)
{
    AUTO_JSON json_t *results = list_results(conversation);
    size_t share = share_of(results, budget);
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (tokens_in_message(json_array_get(results, i)) > share)
            return true;
    }
    return false;
}

static void shorten_result(struct conversation *conversation, const json_t *result, size_t share)
{
    size_t images = json_array_size(json_object_get(result, "images"));
    size_t fitting = (share - LEAST_SHARE) / TOKENS_PER_IMAGE;
    size_t kept = images < fitting ? images : fitting;
    const char *whole = json_get_text(result, "content");
    AUTO_FREE char *part = tokens_excerpt(whole, share - kept * TOKENS_PER_IMAGE - NOTE_TOKENS);
    AUTO_FREE char *text = xformat("%s%s%s", part, text_equal(part, whole) ? "" : SHORTENED,
                                   kept < images ? IMAGES_LEFT_OUT : "");
    conversation_shorten(conversation, json_get_text(result, "call_id"), text, kept);
}

size_t unseen_shorten(struct conversation *conversation, size_t budget)
{
    AUTO_JSON json_t *results = list_results(conversation);
    size_t share = share_of(results, budget);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (tokens_in_message(json_array_get(results, i)) > share) {
            shorten_result(conversation, json_array_get(results, i), share);
            count++;
        }
    }
    return count;
}

/* The arguments must stay a JSON object, so it is each text in them that is shortened. */
static void shorten_arguments(json_t *call, size_t budget)
{
    const char *whole = json_get_text(call, "arguments");
    if (!whole || tokens_in_text(whole) <= budget)
        return;
    AUTO_JSON json_t *arguments = json_loads(whole, 0, NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (arguments, name, value) {
        AUTO_FREE char *text = json_as_text(value);
        AUTO_FREE char *part = tokens_excerpt(text, budget / json_object_size(arguments));
        if (!text_equal(part, text))
            json_set_text(arguments, name, part);
    }
    AUTO_FREE char *line = arguments ? json_to_line(arguments) : xstrdup("{}");
    json_set_text(call, "arguments", line);
}

/* The model wrote this message, and the summary tells of it, so it may lose what is long. */
static json_t *copy_calls(const json_t *message, size_t budget)
{
    json_t *copy = json_deep_copy(message);
    if (tokens_in_message(copy) <= budget)
        return copy;
    const json_t *calls = json_object_get(copy, "calls");
    size_t share = budget / (json_array_size(calls) + 1);
    share = share > LEAST_SHARE ? share : LEAST_SHARE;
    AUTO_FREE char *text = tokens_excerpt(json_get_text(copy, "content"), share);
    json_set_text(copy, "content", text);
    for (size_t i = 0; i < json_array_size(calls); i++)
        shorten_arguments(json_array_get(calls, i), share);
    /* Some wires send the service's own form of the message, which has the whole arguments. */
    json_object_del(copy, "native");
    return copy;
}

json_t *unseen_copy(const struct conversation *conversation, size_t budget)
{
    json_t *copies = json_array();
    for (size_t i = unseen_start(conversation); i < conversation_length(conversation); i++) {
        json_t *message = json_array_get(conversation->messages, i);
        /* A summary gets a new system prompt, so the updates to the old one are left behind. */
        if (message_has_role(message, "assistant"))
            json_array_append_new(copies, copy_calls(message, budget));
        else if (!message_is_update(message))
            json_array_append(copies, message);
    }
    return copies;
}
