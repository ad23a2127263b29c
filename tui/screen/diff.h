/* Diffs as styled text: with line numbers, the colours of the language, and changed words marked.
 */
#ifndef TUI_SCREEN_DIFF_H
#define TUI_SCREEN_DIFF_H

#include "tui/screen/diff_reader.h"
#include "tui/screen/markdown.h"

/*
 * Adds up to `limit` lines of a diff, each row after `margin`, and returns how many it left out.
 * `path` names the file of hunks that have no title, and may be NULL.
 */
size_t diff_render(const char *text, const char *path, size_t limit, int width, const char *margin,
                   struct strings *rows);

/* Returns one line, with its number if it is `numbered`. The caller releases the result. */
struct markdown_line diff_style_line(const struct diff_line *line, bool numbered);
/* Adds the rows of such a line, each after `margin`. */
void diff_add_rows(const struct markdown_line *line, int width, const char *margin,
                   struct strings *rows);

#endif
