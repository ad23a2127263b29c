/* Translates a plan into a Landlock ruleset. */
#ifndef SANDBOX_BACKENDS_LANDLOCK_RULESET_H
#define SANDBOX_BACKENDS_LANDLOCK_RULESET_H

#include "sandbox/backends/backend.h"

/* Adds the plan's rules to the borrowed ruleset. Fails for a plan that Landlock cannot enforce. */
bool ruleset_fill(int fd, const struct launch *launch, int abi, struct error *error);

#endif
