/* Enforces a plan's watched rules, which no mount can: what must stay absent, or stay a link. */
#ifndef SANDBOX_GUARD_H
#define SANDBOX_GUARD_H

#include "base/loop.h"
#include "sandbox/plan.h"

/* In the new name of whatever is set aside. */
#define SET_ASIDE_MARK ".set-aside-"

/*
 * Renames whatever breaks a watched rule, never deleting it, and adds a notice for each.
 * With `force`, which is safe only once no confined process is left, it also unlocks directories.
 */
bool guard_sweep(const struct plan *plan, bool force, struct strings *notices, struct error *error);

/* Gives the new name, which the caller frees; or NULL with errno. */
char *guard_move_aside(int directory, const char *name);
/* Sets aside whatever is at `path` in the project, as if it were watched. `reason` is static. */
void guard_set_aside(const struct plan *plan, const char *path, const char *reason,
                     struct strings *notices);

/* Says when a control of the plan may have changed. Zeroed, it is stopped. */
struct guard {
    struct loop *loop;
    const struct plan *plan;
    watch_callback *changed;
    void *data;
    struct watch events;
    struct watch timer;
    /* The names on the way to each control. */
    struct strings names;
    bool running;
    /* Set by the owner: it also reports at intervals, for changes within files. */
    bool polls;
};

/* Borrows `plan`. Call it again after the plan's controls changed. */
void guard_start(struct guard *guard, struct loop *loop, const struct plan *plan,
                 watch_callback *changed, void *data);
/* Stops reporting, but keeps what makes the next start quick. */
void guard_pause(struct guard *guard);
void guard_release(struct guard *guard);

#endif
