/* Unified hunks as styled text. */
#ifndef TUI_SCREEN_DIFF_H
#define TUI_SCREEN_DIFF_H

#include "base/strings.h"

/* Moves past one line of a diff, and gives it safe and in colour. The caller frees it. */
char *diff_next_line(const char **diff);
/* Adds up to `limit` lines of unified hunks in colour, and returns how many it left out. */
size_t diff_render(const char *hunks, size_t limit, int width, const char *margin,
                   struct strings *rows);

#endif
