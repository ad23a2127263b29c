/* The user's terminal under ncurses, which only draws. A process has one. */
#ifndef TUI_SCREEN_TERMINAL_H
#define TUI_SCREEN_TERMINAL_H

#include "base/strings.h"

/* One whole screen. */
struct frame {
    /* The rows of styled text, from the top. */
    struct strings rows;
    /* A negative row hides the cursor. */
    int cursor_row;
    int cursor_column;
};

void frame_release(struct frame *frame);

/* Returns false, with nothing changed, when TERM names no terminal that can be drawn on. */
bool terminal_open(void);
void terminal_size(int *width, int *height);
void terminal_draw(const struct frame *frame);
/* Takes in a new size, and makes the next drawing a complete one. */
void terminal_refresh(void);
/* Shows the static `title`, which needs no escaping. NULL brings back the user's own, as leaving
 * does. */
void terminal_set_title(const char *title);
void terminal_ring(void);
/* Gives the terminal back as it was, for another program. */
void terminal_leave(void);
/* Takes the terminal again. Returns false while dgc is in the background. */
bool terminal_enter(void);
bool terminal_is_entered(void);
void terminal_close(void);

#endif
