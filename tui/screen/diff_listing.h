/* A diff of whole files, which opens with their list, for the transcript or the pager. */
#ifndef TUI_SCREEN_DIFF_LISTING_H
#define TUI_SCREEN_DIFF_LISTING_H

#include "tui/screen/diff.h"
#include "tui/screen/pager.h"

/* A listing owns everything in it. */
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
