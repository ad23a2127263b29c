/* Puts what a plan makes writable into the record of roots. */
#ifndef SANDBOX_PLANNING_RECORDING_H
#define SANDBOX_PLANNING_RECORDING_H

#include "sandbox/plan/plan.h"

/* It must succeed before a command or a file tool works under the plan. */
bool recording_add_plan(const struct plan *plan, struct error *error);
/* Returns true when no command, of any launch, can have made the repository at the real `git_dir`.
 */
bool recording_repository_is_users(const struct host *host, const char *git_dir);

#endif
