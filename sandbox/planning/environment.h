/* Which of the host's variables a confined command gets. */
#ifndef SANDBOX_PLANNING_ENVIRONMENT_H
#define SANDBOX_PLANNING_ENVIRONMENT_H

#include "sandbox/plan/edit.h"

/* Adds the usual variables and those that the policy lists, with a warning for each one refused. */
void environment_add_allowed(struct plan *plan);
/* Adds the variables that `patterns` match, unless already set, without credentials in URLs. */
void environment_add_cleaned(struct plan *plan, const char *patterns);

#endif
