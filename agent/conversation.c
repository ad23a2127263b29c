#include "agent/conversation.h"

#include <string.h>

#include "base/excerpt.h"
#include "base/text.h"

enum {
    BYTES_PER_TOKEN = 4
};

static json_t *message_of(const char *role, const char *text)
{
    return json_pack("{ss so}", "role", role, "content", json_text(text));
}

static size_t estimate(const json_t *message)
{
    AUTO_FREE char *line = json_to_line(message);
    return strlen(line) / BYTES_PER_TOKEN;
}

void conversation_add(struct conversation *conversation, json_t *message)
{
    conversation->tokens += estimate(message);
    if (!conversation->messages)
        conversation->messages = json_array();
    json_array_append_new(conversation->messages, message);
}

void conversation_add_user(struct conversation *conversation, const char *text)
{
    conversation_add(conversation, message_of("user", text));
}

void conversation_add_result(struct conversation *conversation, const char *call_id,
                             const char *text)
{
    json_t *message = message_of("tool", text);
    json_set_text(message, "tool_call_id", call_id);
    conversation_add(conversation, message);
}

size_t conversation_length(const struct conversation *conversation)
{
    return json_array_size(conversation->messages);
}

static bool is_from_user(const json_t *message)
{
    return text_equal(json_get_text(message, "role"), "user");
}

void conversation_retract(struct conversation *conversation)
{
    size_t last = conversation_length(conversation) - 1;
    const json_t *message = json_array_get(conversation->messages, last);
    if (!is_from_user(message))
        return;
    size_t tokens = estimate(message);
    conversation->tokens -= tokens < conversation->tokens ? tokens : conversation->tokens;
    json_array_remove(conversation->messages, last);
}

json_t *conversation_request(const struct conversation *conversation, const char *system_prompt)
{
    json_t *request = json_pack("[o]", message_of("system", system_prompt));
    for (size_t i = 0; i < conversation_length(conversation); i++) {
        json_t *message = json_array_get(conversation->messages, i);
        size_t last = json_array_size(request) - 1;
        const json_t *previous = json_array_get(request, last);
        /* A prompt may follow a summary, and many chat templates refuse two in a row. */
        if (is_from_user(message) && is_from_user(previous)) {
            AUTO_FREE char *both = xformat("%s\n\n%s", json_get_text(previous, "content"),
                                           json_get_text(message, "content"));
            json_array_set_new(request, last, message_of("user", both));
        } else {
            json_array_append(request, message);
        }
    }
    return request;
}

static void add_transcript(struct excerpt *transcript, const json_t *message)
{
    const json_t *calls = json_object_get(message, "tool_calls");
    AUTO(buffer) entry = {0};
    buffer_format(&entry, "[%s]\n%s\n", json_get_text(message, "role"),
                  json_get_text(message, "content"));
    for (size_t i = 0; i < json_array_size(calls); i++) {
        AUTO_FREE char *call = json_to_line(json_object_get(json_array_get(calls, i), "function"));
        buffer_format(&entry, "%s\n", call);
    }
    excerpt_add(transcript, entry.data, entry.length);
}

json_t *conversation_summary_request(const struct conversation *conversation, size_t context_size)
{
    /* Half the context, so that the request fits even when the conversation no longer does. */
    AUTO(excerpt) transcript = {.limit = context_size * BYTES_PER_TOKEN / 2};
    for (size_t i = 0; i < conversation_length(conversation); i++)
        add_transcript(&transcript, json_array_get(conversation->messages, i));
    AUTO(buffer) text = {0};
    excerpt_write(&transcript, &text);
    static const char task[] = "Summarise this conversation between a user and a coding agent, so "
                               "that the agent can go on "
                               "from the summary alone. Keep the user's requests and limits, the "
                               "decisions made, the files "
                               "changed, and what remains to do. Reply with the summary only.";
    return json_pack("[oo]", message_of("system", task), message_of("user", buffer_text(&text)));
}

void conversation_compact(struct conversation *conversation, const char *summary,
                          const char *open_prompt)
{
    AUTO_FREE char *text = xformat("This is a summary of our conversation so far.\n\n%s", summary);
    conversation_release(conversation);
    conversation_add_user(conversation, text);
    if (!open_prompt)
        return;
    replace_text(&text, xformat("Go on with my latest request, which was:\n\n%s", open_prompt));
    conversation_add_user(conversation, text);
}

void conversation_release(struct conversation *conversation)
{
    json_release(&conversation->messages);
    conversation->tokens = 0;
}
