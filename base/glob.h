/* Wildcard matching with `*`, `?`, `[set]` and `\`, in time proportional to pattern times text. */
#ifndef BASE_GLOB_H
#define BASE_GLOB_H

#include <stdbool.h>

/* As in git: wildcards stop at a slash, and `**` as a whole name spans directories. */
bool glob_match_path(const char *pattern, const char *path);
/* A slash is a character like any other. */
bool glob_match_text(const char *pattern, const char *text);
/* A pattern that matches only `text`. The caller frees it. */
char *glob_escape(const char *text);

#endif
