#include "tui/screen/diff.h"

#include <string.h>

#include "base/lines.h"
#include "tui/screen/changed_words.h"
#include "tui/screen/styled.h"

enum {
    /* How many lines past the last one shown are read, to find what replaces it. */
    LOOKAHEAD = 50,
    /* The line numbers give way if they would leave the code fewer columns than this. */
    MIN_CODE_WIDTH = 12,
};

static const struct {
    const char *style;
    const char *sign;
} looks[] = {
    [DIFF_TEXT] = {"", NULL},
    [DIFF_TITLE] = {SGR_BOLD, NULL},
    [DIFF_WARNING] = {SGR_BOLD SGR_MAGENTA, NULL},
    [DIFF_NOTE] = {SGR_DIM, "\\ "},
    [DIFF_GAP] = {SGR_DIM, "⋮"},
    [DIFF_CONTEXT] = {"", " "},
    [DIFF_REMOVED] = {SGR_RED, "-"},
    [DIFF_ADDED] = {SGR_GREEN, "+"},
};

static char *styled_text(const struct diff_line *line)
{
    struct syntax syntax = line->syntax;
    AUTO_FREE bool *marks = NULL;
    if (line->partner && line->kind == DIFF_ADDED)
        marks = changed_words(line->partner, line->text, true);
    else if (line->partner)
        marks = changed_words(line->text, line->partner, false);
    return syntax_colour(&syntax, line->text, looks[line->kind].style, marks);
}

/* No row of code reaches into the column of numbers and signs, so none can pass for another. */
struct markdown_line diff_style_line(const struct diff_line *line, bool numbered)
{
    const char *sign = looks[line->kind].sign;
    const char *style = line->kind == DIFF_CONTEXT ? SGR_DIM : looks[line->kind].style;
    if (!sign)
        return (struct markdown_line){MARKDOWN_CODE, styled_text(line), xstrdup(""), xstrdup(" ")};
    int column = numbered ? line->digits + 1 : 0;
    AUTO_FREE char *number =
        numbered && line->kind >= DIFF_CONTEXT ? xformat("%zu ", line->number) : xstrdup("");
    const char *gap = *number ? " " : "";
    char *rest = xformat("%*s%s", column + styled_width(sign), "", gap);
    char *first =
        line->continues ? xstrdup(rest) : xformat("%s%*s%s%s", style, column, number, sign, gap);
    return (struct markdown_line){MARKDOWN_CODE, styled_text(line), first, rest};
}

void diff_add_rows(const struct markdown_line *line, int width, const char *margin,
                   struct strings *rows)
{
    AUTO_FREE char *first = xformat("%s" SGR_RESET "%s", margin, line->first);
    AUTO_FREE char *rest = xformat("%s" SGR_RESET "%s", margin, line->rest);
    styled_wrap(rows, line->text, (struct wrapping){width, first, rest, false});
}

size_t diff_render(const char *text, const char *path, size_t limit, int width, const char *margin,
                   struct strings *rows)
{
    AUTO(diff) diff =
        diff_read(text, path, limit < SIZE_MAX - LOOKAHEAD ? limit + LOOKAHEAD : limit);
    int room = width - styled_width(margin) - MIN_CODE_WIDTH;
    for (size_t i = 0; i < diff.count && i < limit; i++) {
        AUTO(markdown_line) line = diff_style_line(&diff.lines[i], diff.lines[i].digits < room);
        diff_add_rows(&line, width, margin, rows);
    }
    if (diff.count <= limit)
        return 0;
    const char *rest = text + diff.lines[limit].offset;
    return lines_count(rest, strlen(rest) - 1) + 1;
}
