/* The bottom of the screen. It is read from the live state at each drawing, and so cannot go
 * stale. */
#ifndef TUI_SCREEN_STATUS_BAR_H
#define TUI_SCREEN_STATUS_BAR_H

#include "tui/shell/shell.h"

/* The bar takes more rows rather than leave anything out. */
void status_bar_render(const struct shell *shell, int width, struct strings *rows);

#endif
