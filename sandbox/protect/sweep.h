/* Enforces a plan's watched rules, which no mount can: what must stay absent, or stay a link. */
#ifndef SANDBOX_PROTECT_SWEEP_H
#define SANDBOX_PROTECT_SWEEP_H

#include "sandbox/plan/plan.h"

/*
 * Renames whatever breaks a watched rule, never deleting it, and adds a notice for each. It spares
 * what is harmless, and admits what the user made while every job slept.
 * With `force`, which is safe only once no confined process is left, it also unlocks directories.
 */
bool sweep_watched(const struct plan *plan, bool force, struct strings *notices,
                   struct error *error);

/* Sets aside whatever is at `path` in the project, as if it were watched. `reason` is static. */
void sweep_set_aside(const struct plan *plan, const char *path, const char *reason,
                     struct strings *notices);

#endif
