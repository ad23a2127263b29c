/* The part of the host's root that every confined command gets. */
#ifndef SANDBOX_SYSTEM_PATHS_H
#define SANDBOX_SYSTEM_PATHS_H

#include "sandbox/plan.h"

void system_paths_add(struct plan *plan);

#endif
