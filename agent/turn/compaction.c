/* The part of a turn that replaces the conversation by a summary. */
#include <string.h>

#include "agent/turn/steps.h"

enum {
    /* Below this there is nothing that a summary could replace. */
    FEWEST_TO_COMPACT = 3,
    MAX_OVERFLOWS = 5,
};

static void after_compact_hooks(void *data);

static bool shrinks_after_overflow(struct turn *turn)
{
    if (!turn->client->overflowed || turn->overflows == MAX_OVERFLOWS)
        return false;
    turn->overflows++;
    return true;
}

static bool is_nearly_full(const struct turn *turn)
{
    const struct settings *settings = &turn->context->config->settings;
    return (double)conversation_tokens(turn->conversation) >
           settings->context_size * settings->compact_threshold;
}

/* In tokens. After an overflow, the settings are known to say too much. */
static size_t usable_context(const struct turn *turn)
{
    size_t size = (size_t)turn->context->config->settings.context_size;
    size_t used = conversation_tokens(turn->conversation);
    return turn->overflows ? (used < size ? used : size) >> (turn->overflows - 1) : size;
}

/* A prompt goes on without a summary, which the server may still accept. */
static void end_compaction(struct turn *turn, const char *failure)
{
    AUTO_FREE char *text =
        failure ? xformat("the conversation was not compacted: %s", failure) : NULL;
    turn->cannot_compact = failure || is_nearly_full(turn);
    if (!turn->prompt || (text && turn->overflows)) {
        turn_finish(turn, text);
        return;
    }
    if (text)
        context_notice(turn->context, "Going on, but %s", text);
    turn_request_reply(turn);
}

static void after_summary(void *data)
{
    struct turn *turn = data;
    const struct reply *reply = &turn->client->reply;
    if (shrinks_after_overflow(turn)) {
        after_compact_hooks(turn);
        return;
    }
    if (reply->error.message || !reply->content.length) {
        end_compaction(turn,
                       reply->error.message ? reply->error.message : "the model gave no summary");
        return;
    }
    context_notice(turn->context, "Compacted %zu messages into a summary.",
                   conversation_length(turn->conversation));
    /* About a quarter of the context, since the prompt may be what filled it. */
    AUTO(excerpt) excerpt = {.limit = usable_context(turn)};
    AUTO(buffer) open_prompt = {0};
    if (turn->sent_prompt)
        excerpt_add(&excerpt, turn->sent_prompt, strlen(turn->sent_prompt));
    excerpt_write(&excerpt, &open_prompt);
    conversation_compact(turn->conversation, reply->content.data,
                         turn->sent_prompt ? buffer_text(&open_prompt) : NULL);
    end_compaction(turn, NULL);
}

static void after_compact_hooks(void *data)
{
    struct turn *turn = data;
    size_t context_size = usable_context(turn);
    if (turn_finish_if_interrupted(turn))
        return;
    if (turn->hooks.outcome.blocked)
        end_compaction(turn, buffer_text(&turn->hooks.outcome.reason));
    else
        turn_ask_model(turn, TURN_SUMMARY,
                       conversation_summary_request(turn->conversation, context_size), NULL,
                       after_summary);
}

bool compaction_is_needed(const struct turn *turn)
{
    return !turn->cannot_compact && conversation_length(turn->conversation) >= FEWEST_TO_COMPACT &&
           is_nearly_full(turn);
}

bool compaction_answers_overflow(struct turn *turn)
{
    if (conversation_length(turn->conversation) < (turn->overflows ? 2 : FEWEST_TO_COMPACT) ||
        !shrinks_after_overflow(turn))
        return false;
    context_notice(turn->context,
                   "The conversation no longer fits the model's context, so it is compacted.");
    compaction_start(turn);
    return true;
}

void compaction_start(struct turn *turn)
{
    turn_run_hooks(turn, HOOK_PRE_COMPACT, after_compact_hooks);
}
