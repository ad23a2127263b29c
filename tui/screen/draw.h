/* Lays the whole screen out. */
#ifndef TUI_SCREEN_DRAW_H
#define TUI_SCREEN_DRAW_H

#include "tui/screen/state.h"

/* Draws the screen if it has changed, now or when the next frame is due. */
void screen_refresh(struct screen *screen);

#endif
