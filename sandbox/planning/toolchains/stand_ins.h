/* A name on PATH whose program is hidden must fail, and not run the next one of that name. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_STAND_INS_H
#define SANDBOX_PLANNING_TOOLCHAINS_STAND_INS_H

#include "sandbox/plan/edit.h"

/*
 * For each such name, puts a script first on PATH that says why it fails. Call it when the plan is
 * otherwise complete.
 */
void stand_ins_add(struct plan *plan);

#endif
