#include "agent/hooks/async.h"

#include <stdlib.h>

#include "agent/hooks/run.h"

enum {
    MAX_RUNNING = 32
};

struct async_hook {
    struct async_hook *next;
    struct hook_run run;
    struct watch ending;
};

static void discard(void *data)
{
    struct async_hook *item = data;
    struct async_hooks *hooks = item->run.context->async_hooks;
    struct async_hook **link = &hooks->first;
    while (*link != item)
        link = &(*link)->next;
    *link = item->next;
    hooks->count--;
    watch_stop(&item->ending);
    hook_run_release(&item->run);
    free(item);
}

static void on_answer(void *data, const struct hook_answer *answer)
{
    struct async_hook *item = data;
    const struct context *context = item->run.context;
    const struct hook *hook = hook_run_hook(&item->run);
    AUTO(hook_outcome) outcome = {0};
    hook_interpret(context, hook, &(struct hook_occasion){.event = hook->event}, answer, &outcome);
    if (outcome.blocked || outcome.asks || outcome.arguments)
        context_notice(context, "An async %s hook cannot stop or change anything, but tried: %s",
                       hook_event_name(hook->event),
                       outcome.reason.length ? outcome.reason.data : hook->command);
    if (outcome.context.length)
        context_remark(context, "From a hook", outcome.context.data);
    watch_timer(&item->ending, context->loop, 0, discard, item);
}

void async_hooks_start(const struct context *context, size_t hook,
                       const struct hook_occasion *occasion)
{
    struct async_hooks *hooks = context->async_hooks;
    if (hooks->count >= MAX_RUNNING) {
        context_notice(context, "The async hook `%s` was not started, because %d still run.",
                       context->config->settings.hooks.items[hook].command, MAX_RUNNING);
        return;
    }
    struct async_hook *item = xcalloc(1, sizeof(*item));
    *item = (struct async_hook){hooks->first, .run = {context, hook, on_answer, .data = item}};
    hooks->first = item;
    hooks->count++;
    hook_run_start(&item->run, occasion, 0);
}

void async_hooks_release(struct async_hooks *hooks)
{
    for (struct async_hook *item = hooks->first, *next = NULL; item; item = next) {
        next = item->next;
        if (!watch_is_active(&item->ending))
            context_notice(item->run.context, "The async hook `%s` was ended before it finished.",
                           hook_run_hook(&item->run)->command);
        discard(item);
    }
}
