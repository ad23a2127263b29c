/* What git accepts as the name of an object or of a ref. */
#ifndef SANDBOX_GIT_NAMES_H
#define SANDBOX_GIT_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Returns the length of the object name that `text` starts with, or 0 if there is none. */
size_t git_name_length(const char *text);
/* Returns true for a whole name below refs/. A pattern must have one star, and any other none. */
bool git_is_ref_name(const char *name, bool is_pattern);

#endif
