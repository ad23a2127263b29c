/* Volumes that ignore letter case, such as the usual one of macOS, where a file has many names. */
#ifndef BASE_LETTER_CASE_H
#define BASE_LETTER_CASE_H

#include <stdbool.h>

/* Returns whether case is ignored where the absolute `path` is, or would be if it were made. */
bool letter_case_is_ignored(const char *path);
/*
 * Returns the absolute `path`, which has no links, with each existing name below its ancestor `top`
 * spelled as its directory lists it. The caller frees the result.
 */
char *letter_case_respell(const char *top, const char *path);

#endif
