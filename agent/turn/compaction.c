#include "agent/turn/compaction.h"

#include "agent/history/tokens.h"
#include "agent/turn/loaded_skills.h"
#include "agent/turn/unseen.h"
#include "base/text.h"

enum {
    /* With fewer messages there is nothing that a summary could replace. */
    FEWEST_TO_COMPACT = 3,
    MAX_OVERFLOWS = 5,
    /* A prompt of this size is never shortened. */
    SHORT_PROMPT_TOKENS = 256,
};

/* Results may fill the context up to `compact_threshold`, but within these two shares. The rest is
 * for the reply. */
#define LOWEST_CEILING 0.85
#define HIGHEST_CEILING 0.95

static void ask_for_summary(struct compaction *compaction);

static size_t larger(size_t left, size_t right)
{
    return left > right ? left : right;
}

static size_t less(size_t whole, size_t part)
{
    return whole > part ? whole - part : 0;
}

/* Returns how many tokens a request and its reply may have. */
static size_t usable_context(const struct compaction *compaction)
{
    return compaction->overflows ? compaction->cap : client_context_size(compaction->client);
}

static size_t threshold_of(const struct compaction *compaction)
{
    double share = compaction->context->config->settings.compact_threshold;
    return (size_t)((double)usable_context(compaction) *
                    (share < HIGHEST_CEILING ? share : HIGHEST_CEILING));
}

static size_t ceiling_of(const struct compaction *compaction)
{
    return larger(threshold_of(compaction),
                  (size_t)((double)usable_context(compaction) * LOWEST_CEILING));
}

/* True when the last request overflowed, and a shorter one may still be tried. The estimate or the
 * size has proved wrong, so the next is measured against the one that was refused. */
static bool count_overflow(struct compaction *compaction)
{
    if (!compaction->client->overflowed || compaction->overflows == MAX_OVERFLOWS)
        return false;
    size_t cap = client_context_size(compaction->client);
    size_t used = conversation_tokens(compaction->conversation);
    if (compaction->overflows && compaction->cap < cap)
        cap = compaction->cap;
    compaction->cap = (used < cap ? used : cap) / (compaction->overflows ? 2 : 1);
    compaction->overflows++;
    return true;
}

/* Results get some room even when the rest leaves none, or the model could never see one. */
static size_t room_for_results(const struct compaction *compaction)
{
    const struct conversation *conversation = compaction->conversation;
    size_t rest = less(conversation_tokens(conversation), unseen_result_tokens(conversation));
    return larger(less(ceiling_of(compaction), rest), usable_context(compaction) / 8);
}

/* Returns how much of the open prompt stays beside a summary of `tokens`. */
static size_t room_for_prompt(const struct compaction *compaction, size_t tokens)
{
    const struct conversation *conversation = compaction->conversation;
    bool has_results = unseen_start(conversation) < conversation_length(conversation);
    size_t left = less(ceiling_of(compaction), conversation->overhead + tokens);
    return larger(has_results ? left / 2 : left, SHORT_PROMPT_TOKENS);
}

/* Returns about how many tokens a summary would set free, were it empty. */
static size_t gain_of_summary(const struct compaction *compaction, const char *open_prompt)
{
    const struct conversation *conversation = compaction->conversation;
    size_t unseen = tokens_in_messages(conversation->messages, unseen_start(conversation),
                                       conversation_length(conversation));
    size_t prompt = tokens_in_text(open_prompt);
    size_t room = room_for_prompt(compaction, 0);
    const json_t *calls = json_array_get(conversation->messages, unseen_start(conversation));
    size_t in_calls = calls ? less(tokens_in_message(calls), usable_context(compaction) / 8) : 0;
    return in_calls + less(conversation->tokens, unseen + (prompt < room ? prompt : room));
}

static bool overhead_is_too_long(const struct compaction *compaction)
{
    size_t served =
        window_served_size(&compaction->client->window, &compaction->context->config->settings);
    return served && compaction->conversation->overhead >= served;
}

/* No summary makes room for a system prompt or a new prompt that is too long by itself, so the
 * history is spared. */
static bool cannot_fit(const struct compaction *compaction, const char *open_prompt)
{
    const struct conversation *conversation = compaction->conversation;
    size_t tokens = tokens_in_text(open_prompt);
    if (overhead_is_too_long(compaction))
        return true;
    return unseen_start(conversation) == conversation_length(conversation) &&
           tokens > SHORT_PROMPT_TOKENS &&
           conversation->overhead + tokens > client_context_size(compaction->client);
}

static void end(struct compaction *compaction, const char *failure)
{
    const struct conversation *conversation = compaction->conversation;
    if (failure)
        error_set(&compaction->failure, "the conversation was not compacted: %s", failure);
    size_t rest = less(conversation_tokens(conversation), unseen_result_tokens(conversation));
    /* After an overflow, the measure is smaller than it will be for the next request. */
    compaction->gave_up = failure || (!compaction->overflows && rest > threshold_of(compaction));
    compaction->has_run = true;
    compaction->done(compaction->data);
}

static bool holds_prompt(const json_t *messages, const char *prompt)
{
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        if (message_has_role(message, "user") &&
            text_equal(json_get_text(message, "content"), prompt))
            return true;
    }
    return false;
}

static void replace_by_summary(struct compaction *compaction, const char *summary)
{
    struct conversation *conversation = compaction->conversation;
    const char *whole = compaction->open_prompt;
    AUTO_JSON json_t *kept = unseen_copy(conversation, usable_context(compaction) / 8);
    AUTO_FREE char *prompt =
        whole && !holds_prompt(kept, whole)
            ? tokens_excerpt(whole, room_for_prompt(compaction, tokens_in_text(summary)))
            : NULL;
    context_notice(compaction->context, "Compacted %zu messages into a summary.%s",
                   unseen_start(conversation),
                   prompt && !text_equal(prompt, whole)
                       ? " Of your long prompt, the model keeps only the start and the end."
                       : "");
    AUTO(buffer) text = {0};
    size_t used = conversation->overhead + tokens_in_text(summary) +
                  tokens_in_text(prompt ? prompt : "") + tokens_in_json(kept);
    buffer_add_text(&text, summary);
    /* Skills get half of what is left, so that the next summary is not due at once. */
    loaded_skills_write(&text, conversation, prompt, kept,
                        less(threshold_of(compaction), used) / 2);
    conversation_compact(conversation, text.data, prompt, kept);
}

static void after_summary(void *data)
{
    struct compaction *compaction = data;
    const struct reply *reply = &compaction->client->reply;
    if (count_overflow(compaction)) {
        ask_for_summary(compaction);
    } else if (reply->error.message || !reply_has_text(reply)) {
        end(compaction, reply->error.message ? reply->error.message : "the model gave no summary");
    } else if (reply->stop == STOP_FILTER) {
        end(compaction, "the server's content filter cut the summary short");
    } else {
        replace_by_summary(compaction, reply->content.data);
        if (reply->stop == STOP_LIMIT)
            context_notice(compaction->context,
                           "The summary reached the token limit, so its end is missing. Repeat "
                           "what the model must not forget.");
        end(compaction, NULL);
    }
}

static void ask_for_summary(struct compaction *compaction)
{
    static const char task[] =
        "Summarise this conversation between a user and a coding agent, so that the agent can go "
        "on from the summary alone. Keep the user's requests and limits, the decisions made, the "
        "files changed, and what remains to do. Reply with the summary only.";
    const struct conversation *conversation = compaction->conversation;
    size_t count = unseen_start(conversation);
    /* The last calls are summarised too, but not their results. The transcript gets half the
     * context, so that the request fits even when the conversation no longer does. */
    json_t *messages = conversation_summary_request(
        conversation, count + (count < conversation_length(conversation)),
        usable_context(compaction) / 2);
    AUTO(buffer) system = {0};
    buffer_add_text(&system, task);
    if (!text_is_empty(compaction->focus))
        buffer_format(&system, "\n\nThe user says what the summary must keep above all:\n%s",
                      compaction->focus);
    client_ask(compaction->client, system.data, messages, NULL, after_summary, compaction);
}

static void ask_once_context_is_known(void *data)
{
    ask_for_summary(data);
}

static void start_summarising(struct compaction *compaction)
{
    compaction->is_summarising = true;
    if (!client_learn_context(compaction->client, ask_once_context_is_known, compaction))
        ask_for_summary(compaction);
}

static void after_hooks(void *data)
{
    struct compaction *compaction = data;
    if (compaction->hooks.cancelled)
        compaction->done(compaction->data);
    else if (compaction->hooks.outcome.blocked)
        end(compaction, buffer_text(&compaction->hooks.outcome.reason));
    else
        start_summarising(compaction);
}

void compaction_begin_turn(struct compaction *compaction)
{
    compaction->overflows = 0;
    compaction->gave_up = compaction->has_run = false;
    free_pointer(&compaction->focus);
}

bool compaction_is_needed(const struct compaction *compaction, const char *open_prompt)
{
    const struct conversation *conversation = compaction->conversation;
    if (compaction->has_run || conversation_length(conversation) < FEWEST_TO_COMPACT)
        return false;
    if (compaction->overflows && !unseen_can_shorten(conversation, room_for_results(compaction)))
        return true;
    return !compaction->gave_up && conversation_tokens(conversation) > threshold_of(compaction) &&
           gain_of_summary(compaction, open_prompt) > usable_context(compaction) / 16 &&
           !cannot_fit(compaction, open_prompt);
}

void compaction_shorten_results(struct compaction *compaction)
{
    struct conversation *conversation = compaction->conversation;
    json_t *calls = json_array_get(conversation->messages, unseen_start(conversation));
    /* A request that failed or was interrupted may have left these results in the server's cache.
     */
    if (calls == compaction->sent_calls && !compaction->overflows)
        return;
    json_decref(compaction->sent_calls);
    compaction->sent_calls = json_incref(calls);
    size_t count = unseen_shorten(conversation, room_for_results(compaction));
    if (count)
        context_notice(
            compaction->context,
            "Shortened %zu result%s to fit the context of %zu tokens. The model is told, "
            "and can ask for the rest.",
            count, count == 1 ? "" : "s", usable_context(compaction));
}

static void explain_overflow(const struct compaction *compaction)
{
    struct client *client = compaction->client;
    AUTO_FREE char *cause = xstrdup(client->reply.error.message);
    AUTO_FREE char *fix =
        overhead_is_too_long(compaction)
            ? xformat("shorten the instruction files or turn off MCP servers, since the system "
                      "prompt and the tools alone take about %zu",
                      compaction->conversation->overhead)
            : xstrdup("shorten the prompt and its attachments");
    error_set(&client->reply.error,
              "%s\nThe request cannot be made to fit the context, which dgc takes to be %zu "
              "tokens.\nFix: %s, or %s.",
              cause, client_context_size(client), fix, window_advice(&client->window));
}

bool compaction_answers_overflow(struct compaction *compaction, const char *open_prompt)
{
    struct client *client = compaction->client;
    compaction->has_run = false;
    if (client->overflowed && conversation_length(compaction->conversation) >= FEWEST_TO_COMPACT &&
        !cannot_fit(compaction, open_prompt) && count_overflow(compaction))
        return true;
    compaction->overflows = 0;
    if (client->overflowed) {
        explain_overflow(compaction);
        window_doubt(&client->window);
    }
    return false;
}

void compaction_start(struct compaction *compaction, const char *open_prompt, watch_callback *done)
{
    const struct hook_occasion occasion = {
        .event = HOOK_PRE_COMPACT,
        .message_count = conversation_length(compaction->conversation),
        .by_user = !open_prompt,
        .prompt = compaction->focus,
    };
    error_release(&compaction->failure);
    compaction->is_summarising = false;
    compaction->open_prompt = open_prompt;
    compaction->done = done;
    hook_batch_start(&compaction->hooks, compaction->context, &occasion, after_hooks, compaction);
}

void compaction_cancel(struct compaction *compaction)
{
    if (compaction->is_summarising) {
        client_cancel(compaction->client);
        compaction->done(compaction->data);
    } else {
        hook_batch_cancel(&compaction->hooks);
    }
}

void compaction_release(struct compaction *compaction)
{
    hook_batch_release(&compaction->hooks);
    json_release(&compaction->sent_calls);
    free_pointer(&compaction->focus);
    error_release(&compaction->failure);
}
