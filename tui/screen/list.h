/* A list with one item selected, for the menu and for pickers. */
#ifndef TUI_SCREEN_LIST_H
#define TUI_SCREEN_LIST_H

#include "base/strings.h"

/* Returns the selection after a move up (negative) or down, which wraps round at either end. */
size_t list_move(size_t selected, size_t count, int step);
/* Adds the styled items around the selected one, in at most `height` rows. */
void list_render(const struct strings *items, size_t selected, int width, int height,
                 struct strings *rows);

#endif
