#include "agent/hooks/batch.h"

#include "agent/hooks/async.h"
#include "agent/hooks/matcher.h"
#include "agent/hooks/run.h"
#include "base/text.h"

enum {
    FLAT_BATCH_MS = 20000
};

enum run_state {
    RUN_PENDING,
    RUN_ACTIVE,
    RUN_OVER,
};

struct batched_run {
    struct hook_batch *batch;
    enum run_state state;
    struct hook_run run;
};

static void advance(void *data);

static void on_answer(void *data, const struct hook_answer *answer)
{
    struct batched_run *item = data;
    struct hook_batch *batch = item->batch;
    if (!batch->cancelled)
        hook_interpret(batch->context, hook_run_hook(&item->run), &batch->occasion, answer,
                       &batch->outcome);
    item->state = RUN_OVER;
    watch_timer(&batch->step, batch->context->loop, 0, advance, batch);
}

static void start_run(struct batched_run *item)
{
    const struct hook_batch *batch = item->batch;
    if (hook_run_hook(&item->run)->is_async) {
        item->state = RUN_OVER;
        async_hooks_start(batch->context, item->run.hook, &batch->occasion);
        return;
    }
    item->state = RUN_ACTIVE;
    item->run.data = item;
    hook_run_start(&item->run, &batch->occasion,
                   (double)(batch->flat_deadline_ms - clock_ms()) / 1000);
}

static void advance(void *data)
{
    struct hook_batch *batch = data;
    bool flat_is_active = false;
    bool any_is_active = false;
    for (size_t i = 0; i < batch->count; i++) {
        struct batched_run *item = &batch->runs[i];
        bool flat = hook_run_hook(&item->run)->form == HOOK_FLAT;
        bool held = batch->cancelled || (flat && (flat_is_active || batch->outcome.blocked));
        if (item->state == RUN_PENDING && !held)
            start_run(item);
        flat_is_active = flat_is_active || (flat && item->state == RUN_ACTIVE);
        any_is_active = any_is_active || item->state == RUN_ACTIVE;
    }
    if (any_is_active)
        return;
    watch_stop(&batch->step);
    /* A tool's hooks are followed by the tool or the next call, and any others by a wait. */
    if (batch->count && !batch->occasion.use)
        intend_nothing(&batch->intent, batch->context, NULL, NULL);
    intent_release(&batch->intent);
    batch->done(batch->data);
}

/* Claude Code runs a hook once, however many entries with it match. Set-ups rely on that when they
 * list one formatter under both Edit and MultiEdit. */
static bool repeats_a_run(const struct hook_batch *batch, const struct hook *hook)
{
    for (size_t i = 0; hook->form == HOOK_NESTED && i < batch->count; i++) {
        const struct hook *other = hook_run_hook(&batch->runs[i].run);
        if (other->form == HOOK_NESTED && text_equal(other->command, hook->command) &&
            strings_equal(&other->argv, &hook->argv) && other->timeout >= hook->timeout &&
            other->is_async == hook->is_async &&
            other->blocks_on_failure == hook->blocks_on_failure)
            return true;
    }
    return false;
}

void hook_batch_start(struct hook_batch *batch, const struct context *context,
                      const struct hook_occasion *occasion, watch_callback *done, void *data)
{
    const struct hooks *hooks = &context->config->settings.hooks;
    hook_batch_release(batch);
    *batch = (struct hook_batch){.context = context,
                                 .occasion = *occasion,
                                 .done = done,
                                 .data = data,
                                 .flat_deadline_ms = clock_ms() + FLAT_BATCH_MS};
    for (size_t i = 0; i < hooks->count; i++) {
        const struct hook *hook = &hooks->items[i];
        AUTO(error) fault = {0};
        if (!hook_applies(context, hook, occasion, &fault))
            continue;
        if (fault.message) {
            const struct job_result not_run = {.outcome = JOB_FAILED, .message = fault.message};
            hook_interpret(context, hook, occasion, &(struct hook_answer){&not_run, "", ""},
                           &batch->outcome);
        } else if (!repeats_a_run(batch, hook)) {
            batch->runs = array_grow(batch->runs, batch->count, sizeof(*batch->runs));
            batch->runs[batch->count++] =
                (struct batched_run){batch, RUN_PENDING, {context, i, .answered = on_answer}};
        }
    }
    if (!batch->count || !intend_project(&batch->intent, context, advance, batch))
        watch_timer(&batch->step, context->loop, 0, advance, batch);
}

void hook_batch_cancel(struct hook_batch *batch)
{
    batch->cancelled = true;
    for (size_t i = 0; i < batch->count; i++)
        command_cancel(&batch->runs[i].run.command);
}

void hook_batch_release(struct hook_batch *batch)
{
    batch->cancelled = true;
    for (size_t i = 0; i < batch->count; i++)
        hook_run_release(&batch->runs[i].run);
    free_pointer(&batch->runs);
    intent_release(&batch->intent);
    batch->count = 0;
    watch_stop(&batch->step);
    hook_outcome_release(&batch->outcome);
}
