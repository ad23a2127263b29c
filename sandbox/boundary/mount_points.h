/* What dgc itself makes in the private directories before a launch. */
#ifndef SANDBOX_BOUNDARY_MOUNT_POINTS_H
#define SANDBOX_BOUNDARY_MOUNT_POINTS_H

#include "sandbox/plan/plan.h"

/*
 * Writes the plan's files, and makes the mount points and links that it puts inside private
 * directories. Commands have written there, so a backend must not be left to follow what it finds.
 */
bool mount_points_prepare(const struct plan *plan, struct error *error);
/* Makes the place for `rule` in the private directory of `outer`. A failure sets errno. */
bool mount_point_make(const struct plan_rule *outer, const struct plan_rule *rule);

#endif
