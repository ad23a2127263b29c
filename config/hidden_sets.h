/* Decides which entries of sandbox_hide with brackets, such as key[0-9], are patterns. */
#ifndef CONFIG_HIDDEN_SETS_H
#define CONFIG_HIDDEN_SETS_H

#include "sandbox/host.h"

/* Returns true when the `entry`, written for `directory`, has brackets but no other wildcard, and
 * names nothing that the user made. */
bool hidden_sets_is_pattern(const struct host *host, const char *directory, const char *entry);
/* Adds, for each such entry of `hide`, one that is a pattern by its form. */
void hidden_sets_add_patterns(const struct host *host, struct strings *hide);

#endif
