/* Shows what a policy would come to, without starting or making anything. */
#ifndef SANDBOX_REPORT_PREVIEW_H
#define SANDBOX_REPORT_PREVIEW_H

#include "base/buffer.h"
#include "sandbox/plan/edit.h"

/*
 * Builds the plan for commands, taking a policy that is off as on. `plan` starts zeroed. Fails if
 * the backend would refuse the policy.
 */
bool preview_plan(struct plan *plan, const struct host *host, const struct policy *policy,
                  struct error *error);
/* Appends the plan, the backend's own command line where it has one, and the command. */
bool preview_launch(const struct host *host, const struct policy *policy, char *const *argv,
                    struct buffer *out, struct error *error);

#endif
