/*
 * Names the environments in the project from which the hooks and filters of the user's git load
 * code, when a command changes one. They cannot be protected, since `pip install` must work.
 */
#ifndef SANDBOX_PROTECT_ENVIRONMENTS_H
#define SANDBOX_PROTECT_ENVIRONMENTS_H

#include <time.h>

#include "sandbox/plan/plan.h"

/* Adds a notice for each that has changed `since`, unless this plan has named it already. */
void environments_check(struct plan *plan, struct timespec since, struct strings *notices);

#endif
