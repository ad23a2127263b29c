/* Diffs as styled text: with line numbers, the colours of the language, and changed words marked.
 */
#ifndef TUI_SCREEN_DIFF_H
#define TUI_SCREEN_DIFF_H

#include "tui/screen/diff_reader.h"
#include "tui/screen/markdown.h"
#include "tui/screen/pager.h"

/*
 * Adds up to `limit` lines of a diff, each row after `margin`, and returns how many it left out.
 * `path` names the file of hunks that have no title, and may be NULL.
 */
size_t diff_render(const char *text, const char *path, size_t limit, int width, const char *margin,
                   struct strings *rows);

/* A diff of whole files, which opens with their list. It owns everything in it. */
struct diff_listing {
    struct diff diff;
    /* The styled line that counts the files and their lines, and one such line for each file. */
    char *summary;
    struct strings files;
    /* The line of the listing at which each file's changes start. */
    size_t *starts;
};

struct diff_listing diff_listing_read(const char *text);
size_t diff_listing_length(const struct diff_listing *listing);
/* The caller releases the line. */
struct markdown_line diff_listing_line(const struct diff_listing *listing, size_t index);
/* The pages borrow the listing, and have a section for each file. */
struct pages diff_listing_pages(const struct diff_listing *listing);
void diff_listing_release(struct diff_listing *listing);

#endif
