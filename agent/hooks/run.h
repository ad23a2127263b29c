/* One hook's process, from its input to its answer. */
#ifndef AGENT_HOOKS_RUN_H
#define AGENT_HOOKS_RUN_H

#include "agent/hooks/exchange.h"

/* The owner sets the first four members, and zeroes the rest. */
struct hook_run {
    const struct context *context;
    /* The hook is known by its index, since the list grows when a project is trusted. */
    size_t hook;
    /* This must not release the run. */
    void (*answered)(void *data, const struct hook_answer *answer);
    void *data;

    char *script;
    struct command command;
    struct excerpt output;
    struct excerpt errors;
};

/* Returns the run's hook, borrowed until the loop turns. */
const struct hook *hook_run_hook(const struct hook_run *run);
/* Borrows `occasion` for the call. A hook that cannot start is answered before this returns. Only a
 * flat hook heeds `flat_time_left`, which is in seconds. */
void hook_run_start(struct hook_run *run, const struct hook_occasion *occasion,
                    double flat_time_left);
/* Ends the hook if it still runs, and no callback follows. */
void hook_run_release(struct hook_run *run);

#endif
