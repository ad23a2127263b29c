#include "agent/turn/round.h"

#include <stdlib.h>

#include "agent/history/images.h"
#include "agent/history/replay.h"
#include <string.h>

#include "agent/jobs/background.h"
#include "agent/turn/toolbox.h"
#include "agent/workspace/workspaces.h"
#include "base/text.h"

enum {
    MAX_REPEATS = 4,
    SUBJECT_LENGTH = 80,
};

struct round_slot {
    struct round *round;
    struct call call;
    bool running;
};

static void advance(struct round *round);

static void note_failure(struct round *round, struct call *call, const struct reply_call *requested)
{
    AUTO_JSON json_t *arguments = reply_call_arguments(requested, NULL);
    AUTO_FREE char *sorted = arguments ? json_dumps(arguments, JSON_SORT_KEYS) : NULL;
    AUTO_FREE char *line =
        xformat("%s %s\n", requested->name, sorted ? sorted : buffer_text(&requested->arguments));
    buffer_add_text(&round->failing, line);
    if (round->failed_calls && strstr(round->failed_calls, line))
        buffer_add_text(&call->runner.use.result.text,
                        "\n[The same call has failed before. Do something else.]");
}

static void count_repeats(struct round *round)
{
    bool repeats = round->failing.length && text_equal(round->failing.data, round->failed_calls);
    round->repeats = repeats ? round->repeats + 1 : 1;
    replace_text(&round->failed_calls, buffer_take(&round->failing));
}

static void after_saving(void *data)
{
    struct round *round = data;
    if (round->saving->failure.message)
        error_set(&round->failure, "%s", round->saving->failure.message);
    round->saving = NULL;
    advance(round);
}

/* Names a call that may have changed files, or returns NULL. The caller frees the name. */
static char *name_if_changing(const struct call *call)
{
    const struct tool_use *use = &call->runner.use;
    if (!use->tool || !(use->tool->action == ACTION_RUN || use->tool->action == ACTION_EDIT ||
                        use->tool->runs_commands || use->context->config->settings.hooks.count ||
                        background_count_alive(use->context->background)))
        return NULL;
    AUTO_FREE char *subject = text_first_line(call->summary.subject, SUBJECT_LENGTH);
    return xformat("the call %s(%s)", call->name, subject);
}

/* Leave to read, to fetch, or to do anything in plan mode is no leave to change the project. */
static bool approval_covers_changes(const struct call *call)
{
    const struct tool_use *use = &call->runner.use;
    return call->was_approved && use->context->config->settings.mode != MODE_PLAN &&
           (use->tool->action == ACTION_RUN || use->tool->action == ACTION_EDIT);
}

/* Goes on once the changes of `call`, which may be NULL, are safe. */
static void save_changes(struct round *round, const char *call, bool approved)
{
    struct workspace *workspace = workspace_of(round->context);
    if (!call || !workspace->save || round->running) {
        advance(round);
        return;
    }
    round->saving = workspace;
    if (!workspace->save(workspace, call, approved, after_saving, round))
        after_saving(round);
}

static void after_call(void *data)
{
    struct round_slot *slot = data;
    struct round *round = slot->round;
    struct call *call = &slot->call;
    const struct tool_result *result = &call->runner.use.result;
    if (result->failed)
        note_failure(round, call, &round->reply->calls[slot - round->slots]);
    json_t *shown = replay_describe_call(&call->summary, result->summary, result->failed);
    if (result->sighting)
        json_object_set_new(shown, "seen", json_pack("[O]", result->sighting));
    json_t *message = message_new_result(call->id, buffer_text(&result->text), result->failed);
    AUTO(error) error = {0};
    if (!images_attach(message, result->images, round->conversation->messages, &error))
        context_notice(round->context, "%s", error.message);
    conversation_add(round->conversation, message, shown);
    if (call->halted && !round->failure.message)
        error_set(&round->failure, "a hook ended the turn");
    AUTO_FREE char *name = name_if_changing(call);
    bool approved = approval_covers_changes(call);
    call_release(&slot->call);
    slot->running = false;
    round->running--;
    save_changes(round, name, approved);
}

static bool is_parallel(const struct round *round, size_t index)
{
    const struct tool *tool = toolbox_find(round->context, round->reply->calls[index].name);
    return tool && tool->parallel;
}

static bool may_start_next(const struct round *round)
{
    if (round->failure.message || round->started == round->slot_count)
        return false;
    return !round->running ||
           (is_parallel(round, round->started) && is_parallel(round, round->started - 1) &&
            (double)round->running + 1 <= round->context->config->settings.subagent.max_parallel);
}

void round_skip(struct round *round, const char *why)
{
    for (; round->started < round->reply->call_count; round->started++)
        conversation_add(round->conversation,
                         message_new_result(round->reply->calls[round->started].id, why, true),
                         NULL);
}

static void advance(struct round *round)
{
    AUTO(error) error = {0};
    if (!conversation_save(round->conversation, round->context, &error) && !round->failure.message)
        error_set(&round->failure, "%s", error.message);
    while (may_start_next(round)) {
        struct round_slot *slot = &round->slots[round->started];
        *slot = (struct round_slot){round, .running = true};
        round->running++;
        call_start(&slot->call, round->context, &round->reply->calls[round->started++], after_call,
                   slot);
    }
    if (round->running)
        return;
    round_skip(round, "Not run, because the turn was ended.");
    count_repeats(round);
    if (round->repeats == MAX_REPEATS && !round->failure.message)
        error_set(&round->failure,
                  "stopped, because the model made the same failing call %d times in a row",
                  MAX_REPEATS);
    round->done(round->data);
}

void round_forget_failures(struct round *round)
{
    buffer_release(&round->failing);
    free_pointer(&round->failed_calls);
    round->repeats = 0;
}

void round_start(struct round *round, watch_callback *done)
{
    round_release(round);
    round->done = done;
    round->slot_count = round->reply->call_count;
    round->slots = xcalloc(round->slot_count, sizeof(*round->slots));
    advance(round);
}

void round_cancel(struct round *round)
{
    error_set(&round->failure, "interrupted");
    if (round->saving)
        round->saving->cancel(round->saving);
    for (size_t i = 0; i < round->slot_count; i++) {
        if (round->slots[i].running)
            call_cancel(&round->slots[i].call);
    }
}

void round_release(struct round *round)
{
    for (size_t i = 0; i < round->slot_count; i++)
        call_release(&round->slots[i].call);
    free_pointer(&round->slots);
    error_release(&round->failure);
    round->slot_count = round->started = round->running = 0;
}
