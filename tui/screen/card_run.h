/*
 * Cards that follow each other, linked by `next_in_run`. Reads and searches that went well take one
 * quiet line together. Any other call is a run of its own.
 */
#ifndef TUI_SCREEN_CARD_RUN_H
#define TUI_SCREEN_CARD_RUN_H

#include "tui/screen/card.h"

/* Returns the empty link at the run's end if a call of `tool` belongs there, or else NULL. */
struct card **card_run_place(struct card *first, const char *tool);
void card_run_render(const struct card *first, int width, bool expanded, struct strings *rows);
/* Frees every card. `first` may be NULL. */
void card_run_free(struct card *first);

#endif
