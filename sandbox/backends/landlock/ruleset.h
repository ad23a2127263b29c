/* Translates a plan into a Landlock ruleset. */
#ifndef SANDBOX_BACKENDS_LANDLOCK_RULESET_H
#define SANDBOX_BACKENDS_LANDLOCK_RULESET_H

#include "sandbox/backends/backend.h"

/* Returns a descriptor that the caller closes, or -1 for a plan that Landlock cannot enforce. */
int ruleset_build(const struct launch *launch, int abi, struct error *error);

#endif
