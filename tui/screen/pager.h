/* Shows a long text on the whole screen. Only the lines in view are laid out. */
#ifndef TUI_SCREEN_PAGER_H
#define TUI_SCREEN_PAGER_H

#include "base/strings.h"
#include "tui/screen/keys.h"

/* What a pager shows. Everything in it is borrowed. */
struct pages {
    /* The title is styled. */
    const char *title;
    size_t line_count;
    /* Adds the styled rows of one line, at least one. */
    void (*render)(const void *data, size_t line, int width, struct strings *rows);
    const void *data;
    /* The lines at which sections start, in order, with a styled name for each. There may be none.
     */
    const size_t *sections;
    const struct strings *section_names;
    /* What one section is called, such as "file". */
    const char *section_noun;
};

/* The owner zeroes it and sets `pages`. */
struct pager {
    const struct pages *pages;
    bool closed;
    /* The first row in view. */
    size_t line;
    size_t row;
    /* The size of the text's area at the last drawing. */
    int width;
    int height;
};

/* Returns pages of the safe lines in `lines`, which they borrow. */
struct pages pages_of_lines(const char *title, const struct strings *lines);
/* True when all of the pages take at most `height` rows. */
bool pages_fit(const struct pages *pages, int width, int height);

/* Returns false for typing that is no key of the pager. That closes it, and belongs to the input.
 */
bool pager_press(struct pager *pager, const struct press *press);
/* Adds `height` rows. The last names the keys, after the styled `alert` if that is not NULL. */
void pager_render(struct pager *pager, const char *alert, int width, int height,
                  struct strings *rows);

#endif
