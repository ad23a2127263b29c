/* Turns Markdown into styled text, a line at a time as it streams in. The input is already safe. */
#ifndef TUI_SCREEN_MARKDOWN_H
#define TUI_SCREEN_MARKDOWN_H

#include <stdbool.h>
#include <stddef.h>

#include "tui/screen/syntax.h"

/* The state between lines. A zeroed one is outside any block. */
struct markdown {
    char fence;
    size_t fence_length;
    size_t fence_indent;
    struct syntax syntax;
    bool is_diff;
};

enum markdown_kind {
    MARKDOWN_PROSE,
    MARKDOWN_CODE,
    MARKDOWN_RULE,
    /* The text is the row as it was written. */
    MARKDOWN_TABLE_ROW,
    /* The line is a fence, which takes no row. */
    MARKDOWN_NOTHING,
};

/* A line owns its text, all of which is styled. */
struct markdown_line {
    enum markdown_kind kind;
    char *text;
    /* What starts its first row, and its other rows. */
    char *first;
    char *rest;
};

struct markdown_line markdown_read(struct markdown *state, const char *line);
/* Styles emphasis, code spans and links. The caller frees the result. */
char *markdown_inline(const char *text);
void markdown_line_release(struct markdown_line *line);

#endif
