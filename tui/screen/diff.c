#include "tui/screen/diff.h"

#include <stdlib.h>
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
static struct markdown_line styled_line(const struct diff_line *line, bool numbered)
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

static void add_rows(const struct markdown_line *line, int width, const char *margin,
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
        AUTO(markdown_line) line = styled_line(&diff.lines[i], diff.lines[i].digits < room);
        add_rows(&line, width, margin, rows);
    }
    if (diff.count <= limit)
        return 0;
    const char *rest = text + diff.lines[limit].offset;
    return lines_count(rest, strlen(rest) - 1) + 1;
}

static char *with_counts(const char *text, size_t added, size_t removed)
{
    struct buffer line = {0};
    buffer_format(&line, "%s" SGR_RESET "%s", text, added || removed ? " " : "");
    if (added)
        buffer_format(&line, " " SGR_GREEN "+%zu" SGR_RESET, added);
    if (removed)
        buffer_format(&line, " " SGR_RED "-%zu" SGR_RESET, removed);
    return buffer_take(&line);
}

/* The list takes a line for the summary and one for each file. One file needs no list. */
static size_t list_length(const struct diff_listing *listing)
{
    return listing->files.count > 1 ? listing->files.count + 1 : 0;
}

struct diff_listing diff_listing_read(const char *text)
{
    struct diff_listing listing = {.diff = diff_read(text, NULL, SIZE_MAX)};
    const struct diff *diff = &listing.diff;
    struct diff_file total = {0};
    for (size_t i = 0; i < diff->file_count; i++) {
        const struct diff_file *file = &diff->files[i];
        strings_push(&listing.files,
                     with_counts(diff->lines[file->title].text, file->added, file->removed));
        total.added += file->added;
        total.removed += file->removed;
    }
    listing.starts = xcalloc(diff->file_count + 1, sizeof(*listing.starts));
    for (size_t i = 0; i < diff->file_count; i++)
        listing.starts[i] = list_length(&listing) + diff->files[i].title;
    AUTO_FREE char *files =
        xformat(SGR_BOLD "%zu file%s", diff->file_count, diff->file_count == 1 ? "" : "s");
    listing.summary = with_counts(files, total.added, total.removed);
    return listing;
}

size_t diff_listing_length(const struct diff_listing *listing)
{
    return list_length(listing) + listing->diff.count;
}

static int compare_starts(const void *left, const void *right)
{
    const size_t *first = left;
    const size_t *second = right;
    return (*first > *second) - (*first < *second);
}

struct markdown_line diff_listing_line(const struct diff_listing *listing, size_t index)
{
    if (index < list_length(listing))
        return (struct markdown_line){
            MARKDOWN_CODE, xstrdup(index ? listing->files.items[index - 1] : listing->summary),
            xstrdup(index ? "  " : ""), xstrdup("    ")};
    const size_t *start =
        bsearch(&index, listing->starts, listing->files.count, sizeof(index), compare_starts);
    if (!start)
        return styled_line(&listing->diff.lines[index - list_length(listing)], true);
    char *title = xformat("%s" SGR_BOLD SGR_UNDERLINE "%s", index ? "\n" : "",
                          listing->files.items[start - listing->starts]);
    return (struct markdown_line){MARKDOWN_CODE, title, xstrdup(""), xstrdup("")};
}

static void render_listed(const void *data, size_t index, int width, struct strings *rows)
{
    AUTO(markdown_line) line = diff_listing_line(data, index);
    add_rows(&line, width, "", rows);
}

struct pages diff_listing_pages(const struct diff_listing *listing)
{
    return (struct pages){.title = "Changes",
                          .line_count = diff_listing_length(listing),
                          .render = render_listed,
                          .data = listing,
                          .sections = listing->starts,
                          .section_names = &listing->files,
                          .section_noun = "file"};
}

void diff_listing_release(struct diff_listing *listing)
{
    diff_release(&listing->diff);
    free_pointer(&listing->summary);
    strings_release(&listing->files);
    free(listing->starts);
    listing->starts = NULL;
}
