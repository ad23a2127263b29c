/* Guesses from a name whether a file or a variable holds a secret. No protection rests on this. */
#ifndef SANDBOX_SECRET_NAMES_H
#define SANDBOX_SECRET_NAMES_H

#include <stdbool.h>

/* Returns the static pattern of secret files that the last `name` of a path matches, or NULL. */
const char *secret_file_pattern(const char *name);
/* Returns true when `text` has a word such as "token", in any letter case. */
bool secret_is_mentioned(const char *text);

#endif
