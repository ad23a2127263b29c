/* Makes a plan from a policy and the facts of the host. Needs no privilege and changes nothing. */
#ifndef SANDBOX_PLANNING_PLANNER_H
#define SANDBOX_PLANNING_PLANNER_H

#include "sandbox/plan/plan.h"

/*
 * `plan` starts zeroed, and is released by the caller even on failure. It borrows `host` and copies
 * `policy`. `storage` is the launch's directory for private files; with the sandbox off it is
 * unused, and the plan holds only the environment.
 */
bool plan_build(struct plan *plan, const struct host *host, const struct policy *policy,
                enum lane lane, const char *storage, struct error *error);

#endif
