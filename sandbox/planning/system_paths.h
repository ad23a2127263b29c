/* The part of the host's root that every confined command gets. */
#ifndef SANDBOX_PLANNING_SYSTEM_PATHS_H
#define SANDBOX_PLANNING_SYSTEM_PATHS_H

#include "sandbox/plan/edit.h"

/* Linux's. */
void system_paths_add(struct plan *plan);
/* Those of `paths` that exist, with the links that lead to them. `reason` is static. */
void system_paths_add_each(struct plan *plan, enum plan_access access, const char *const *paths,
                           size_t count, const char *reason);
/* For a backend that cannot give commands a /tmp of their own. */
void system_paths_share_temporary(struct plan *plan);

#endif
