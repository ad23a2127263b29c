/* An environment, held as a list of NAME=value. */
#ifndef BASE_VARIABLES_H
#define BASE_VARIABLES_H

#include "base/strings.h"

/* Returns the value, borrowed from the list, or NULL if the variable is unset. */
const char *variables_get(const struct strings *variables, const char *name);
/* Does as `variables_get`, but an empty value counts as unset. */
const char *variables_get_filled(const struct strings *variables, const char *name);
/* Adds the entries of a list such as PATH, or if it is unset those of `otherwise` (or NULL). */
void variables_split(const struct strings *variables, const char *name, const char *otherwise,
                     struct strings *entries);
void variables_set(struct strings *variables, const char *name, const char *value);
void variables_set_all(struct strings *variables, const struct strings *more);
void variables_unset(struct strings *variables, const char *name);
/* Returns the NAME of one entry. The caller frees it. */
char *variable_name(const char *entry);
/* Returns the value of one entry, which points into it. */
const char *variable_value(const char *entry);

#endif
