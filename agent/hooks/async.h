/* Hooks that run in the background. Nothing waits for them, so they cannot block. */
#ifndef AGENT_HOOKS_ASYNC_H
#define AGENT_HOOKS_ASYNC_H

#include "agent/hooks/exchange.h"

/* The hooks of one session that are under way. A zeroed list is empty. */
struct async_hooks {
    struct async_hook *first;
    size_t count;
};

/* Starts the hook at index `hook` of the settings, for the context's `async_hooks` to own. Borrows
 * `occasion` for the call. */
void async_hooks_start(const struct context *context, size_t hook,
                       const struct hook_occasion *occasion);
/* Ends those that still run, and tells the user of each. */
void async_hooks_release(struct async_hooks *hooks);

#endif
