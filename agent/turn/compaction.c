#include "agent/turn/compaction.h"

#include <string.h>

enum {
    /* With fewer messages there is nothing that a summary could replace. */
    FEWEST_TO_COMPACT = 3,
    MAX_OVERFLOWS = 5,
};

static void ask_for_summary(struct compaction *compaction);

/* True when the last request overflowed, and a shorter one may still be tried. */
static bool count_overflow(struct compaction *compaction)
{
    if (!compaction->client->overflowed || compaction->overflows == MAX_OVERFLOWS)
        return false;
    compaction->overflows++;
    return true;
}

static bool is_nearly_full(const struct compaction *compaction)
{
    const struct settings *settings = &compaction->context->config->settings;
    return (double)conversation_tokens(compaction->conversation) >
           settings->context_size * settings->compact_threshold;
}

/* Returns how many tokens a request may have. After an overflow, the settings are known to say too
 * much. */
static size_t usable_context(const struct compaction *compaction)
{
    size_t size = (size_t)compaction->context->config->settings.context_size;
    size_t used = conversation_tokens(compaction->conversation);
    if (!compaction->overflows)
        return size;
    return (used < size ? used : size) >> (compaction->overflows - 1);
}

static void end(struct compaction *compaction, const char *failure)
{
    if (failure)
        error_set(&compaction->failure, "the conversation was not compacted: %s", failure);
    compaction->gave_up = failure || is_nearly_full(compaction);
    compaction->done(compaction->data);
}

static void after_summary(void *data)
{
    struct compaction *compaction = data;
    const struct reply *reply = &compaction->client->reply;
    if (count_overflow(compaction)) {
        ask_for_summary(compaction);
        return;
    }
    if (reply->error.message || !reply->content.length) {
        end(compaction, reply->error.message ? reply->error.message : "the model gave no summary");
        return;
    }
    context_notice(compaction->context, "Compacted %zu messages into a summary.",
                   conversation_length(compaction->conversation));
    /* The prompt may be what filled the context, so it keeps one byte for each token, which is
     * about a quarter. */
    AUTO(excerpt) excerpt = {.limit = usable_context(compaction)};
    AUTO(buffer) shortened = {0};
    const char *prompt = compaction->open_prompt;
    if (prompt)
        excerpt_add(&excerpt, prompt, strlen(prompt));
    excerpt_write(&excerpt, &shortened);
    conversation_compact(compaction->conversation, reply->content.data,
                         prompt ? buffer_text(&shortened) : NULL);
    end(compaction, NULL);
}

static void ask_for_summary(struct compaction *compaction)
{
    static const char task[] =
        "Summarise this conversation between a user and a coding agent, so that the agent can go "
        "on from the summary alone. Keep the user's requests and limits, the decisions made, the "
        "files changed, and what remains to do. Reply with the summary only.";
    json_t *messages =
        conversation_summary_request(compaction->conversation, usable_context(compaction));
    compaction->is_summarising = true;
    client_ask(compaction->client, task, messages, NULL, after_summary, compaction);
}

static void after_hooks(void *data)
{
    struct compaction *compaction = data;
    if (compaction->hooks.cancelled)
        compaction->done(compaction->data);
    else if (compaction->hooks.outcome.blocked)
        end(compaction, buffer_text(&compaction->hooks.outcome.reason));
    else
        ask_for_summary(compaction);
}

bool compaction_is_needed(const struct compaction *compaction)
{
    return !compaction->gave_up &&
           conversation_length(compaction->conversation) >= FEWEST_TO_COMPACT &&
           is_nearly_full(compaction);
}

bool compaction_answers_overflow(struct compaction *compaction)
{
    size_t fewest = compaction->overflows ? 2 : FEWEST_TO_COMPACT;
    return conversation_length(compaction->conversation) >= fewest && count_overflow(compaction);
}

void compaction_start(struct compaction *compaction, const char *open_prompt, watch_callback *done)
{
    const struct hook_occasion occasion = {
        .event = HOOK_PRE_COMPACT,
        .message_count = conversation_length(compaction->conversation),
        .by_user = !open_prompt,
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
    error_release(&compaction->failure);
}
