/*
 * The last check between a plan and a launch. The code that builds a plan is large, and reads files
 * that commands can write, so it is not trusted. This knows nothing of toolchains or of git.
 */
#ifndef SANDBOX_PLAN_CHECK_H
#define SANDBOX_PLAN_CHECK_H

#include "sandbox/plan/plan.h"

/*
 * Fails, naming the rule, unless the plan gives no more than `policy` allows on `host`. It keeps no
 * state and changes nothing. Of the disk it reads only the record of roots, and where paths and the
 * user's hooks lead.
 */
bool plan_check(const struct plan *plan, const struct policy *policy, const struct host *host,
                struct error *error);

#endif
