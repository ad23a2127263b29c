/* Makes a plan from a policy and the host's facts. It needs no privilege and changes nothing. */
#ifndef SANDBOX_PLANNING_PLANNER_H
#define SANDBOX_PLANNING_PLANNER_H

#include "sandbox/plan/edit.h"

/* What a plan is made from. Everything is borrowed. */
struct plan_request {
    const struct host *host;
    const struct policy *policy;
    enum lane lane;
    /* The launch's directory for private files, which is unused with the sandbox off. */
    const char *storage;
    /* The rest comes from the backend, as `struct backend` describes. `add_system` may be NULL. */
    enum layout layout;
    const char *guest_project;
    bool shares_temporary;
    void (*add_system)(struct plan *plan);
};

/*
 * Fills in `plan`, which starts zeroed and goes on borrowing the host. The caller releases it even
 * on failure. With the sandbox off it holds only the policy and the environment.
 */
bool plan_build(struct plan *plan, const struct plan_request *request, struct error *error);

#endif
