/* The part of the host's root that every confined command gets. */
#ifndef SANDBOX_PLANNING_SYSTEM_PATHS_H
#define SANDBOX_PLANNING_SYSTEM_PATHS_H

#include "sandbox/plan/edit.h"

/* Adds Linux's system directories, and the sandbox's own /dev and /proc. */
void system_paths_add(struct plan *plan);
/* Adds those of `paths` that exist, with the links that lead to them. `reason` is static. */
void system_paths_add_each(struct plan *plan, enum plan_access access, const char *const *paths,
                           size_t count, const char *reason);
/* Makes the host's temporary directories writable, for a backend that has no private ones. */
void system_paths_share_temporary(struct plan *plan);

#endif
