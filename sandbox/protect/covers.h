/* What the mounts that hide a path cover. The host can take such a file from under its mount. */
#ifndef SANDBOX_PROTECT_COVERS_H
#define SANDBOX_PROTECT_COVERS_H

#include "sandbox/plan/plan.h"

/* Returns text that differs once a hidden path has appeared or was replaced. The caller frees it.
 */
char *covers_list(const struct plan *plan, bool with_times);
/* Returns true when a path or a match of sandbox_hide has appeared since the last survey. */
bool covers_lack_mask(struct plan *plan);

#endif
