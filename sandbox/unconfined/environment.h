/* Takes out of an environment what leads to a place that commands could write. */
#ifndef SANDBOX_UNCONFINED_ENVIRONMENT_H
#define SANDBOX_UNCONFINED_ENVIRONMENT_H

#include "sandbox/unconfined/places.h"

/* The characters that part the paths in a variable's value. */
#define ENVIRONMENT_SEPARATORS ":;,= \t\n\"'"

/* Returns PATH, borrowed, or what stands for it when it is unset. */
const char *environment_search_path(const struct strings *environment);
/* Returns true for a variable whose paths, even relative ones, are known to be searched for code.
 */
bool environment_loads_code(const char *name);
/*
 * Cleans `environment`, and adds to `left_out` a name for each loss. A variable that the text of
 * `scripts` expands stays unless it loads code, since its absence would change their meaning.
 */
void environment_clean(struct strings *environment, const struct places *places,
                       const char *scripts, struct strings *left_out);

#endif
