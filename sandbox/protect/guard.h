/* Says when a control of the plan may have changed. */
#ifndef SANDBOX_PROTECT_GUARD_H
#define SANDBOX_PROTECT_GUARD_H

#include "base/loop.h"
#include "base/table.h"
#include "sandbox/plan/plan.h"

enum {
    /* A guard reports at least this often, for what happens outside the controls' directories. */
    GUARD_SLOW_POLL_MS = 250
};

/* A zeroed guard is stopped, and is safe to release. */
struct guard {
    struct loop *loop;
    struct plan *plan;
    watch_callback *changed;
    void *data;
    struct watch events;
    struct watch timer;
    /* The names on the way to each control. */
    struct table names;
    /* An event that was just read may concern one of them. */
    bool has_news;
    bool running;
    /* If the owner sets this, the guard reports at short intervals, for changes within files. */
    bool polls;
    /* The owner sets this for as long as it wants the short intervals. */
    bool hurries;
};

/* Starts calling `changed`. Borrows `plan`; call it again after the plan's controls change. */
void guard_start(struct guard *guard, struct loop *loop, struct plan *plan, watch_callback *changed,
                 void *data);
/* Stops reporting, but keeps what makes the next start quick. */
void guard_pause(struct guard *guard);
void guard_release(struct guard *guard);

#endif
