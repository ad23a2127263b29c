/* Which of the host's variables a confined command gets. */
#ifndef SANDBOX_PLANNING_ENVIRONMENT_H
#define SANDBOX_PLANNING_ENVIRONMENT_H

#include "sandbox/plan/edit.h"

/* Adds the usual names and those the policy lists, with a warning for each one refused. */
void environment_add_allowed(struct plan *plan);
/* Adds those that `patterns` match, unless already there, without the credentials in their URLs. */
void environment_add_cleaned(struct plan *plan, const char *patterns);

#endif
