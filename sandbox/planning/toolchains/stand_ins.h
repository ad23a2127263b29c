/* A name on PATH whose program is hidden must fail, and not run the next one of that name. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_STAND_INS_H
#define SANDBOX_PLANNING_TOOLCHAINS_STAND_INS_H

#include "sandbox/plan/edit.h"

/* Puts programs that say why first on PATH, if any are needed. The plan is otherwise complete. */
void shadows_add(struct plan *plan);

#endif
