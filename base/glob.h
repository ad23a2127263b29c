/* Wildcard matching with `*`, `?`, `[set]` and `\`, in time proportional to pattern times text. */
#ifndef BASE_GLOB_H
#define BASE_GLOB_H

#include "base/error.h"
#include "base/strings.h"

/* Matches as git does: wildcards stop at a slash, and `**` as a whole name spans directories. */
bool glob_match_path(const char *pattern, const char *path);
/* Matches plain text, in which a slash is a character like any other. */
bool glob_match_text(const char *pattern, const char *text);
/* Returns whether one of the patterns matches as `glob_match_text` does. */
bool glob_match_any(const struct strings *patterns, const char *text);
/* Adds the pattern once for each choice in its braces, as in *.{c,h}. Fails beyond 256. */
bool glob_expand_braces(struct strings *patterns, const char *pattern, struct error *error);
/* Returns a pattern that matches only `text`. The caller frees it. */
char *glob_escape(const char *text);

#endif
