/* What git needs from outside the project. */
#ifndef SANDBOX_GIT_PATHS_H
#define SANDBOX_GIT_PATHS_H

#include "sandbox/plan.h"

/* Call it after the grants are in the plan. Adds a parent's working tree to `concealed`. */
bool git_paths_add(struct plan *plan, struct strings *concealed, struct error *error);

#endif
