/* Puts what a plan makes writable into the record of roots. */
#ifndef SANDBOX_PLANNING_RECORDING_H
#define SANDBOX_PLANNING_RECORDING_H

#include "sandbox/plan/plan.h"

/* It must succeed before a command or a file tool works under the plan. */
bool recording_add_plan(const struct plan *plan, struct error *error);

#endif
