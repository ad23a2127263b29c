/* Which part of the transcript is in view. It never looks at more items than it shows or passes. */
#ifndef TUI_SCREEN_VIEWPORT_H
#define TUI_SCREEN_VIEWPORT_H

#include "tui/screen/transcript.h"

/* A zeroed viewport follows the end of the transcript. */
struct viewport {
    bool scrolled;
    /* The top row in view: an item, and a row of it. */
    size_t item;
    size_t row;
    /* The size of the last drawing. */
    int width;
    int height;
};

/* Adds at most `height` rows. */
void viewport_render(struct viewport *viewport, const struct transcript *transcript, int width,
                     int height, struct strings *rows);
/* A negative number of `rows` scrolls up. */
void viewport_scroll(struct viewport *viewport, const struct transcript *transcript, int rows);

#endif
