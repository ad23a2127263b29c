/* The line that ends a turn which changed files. */
#ifndef TUI_SCREEN_TURN_SUMMARY_H
#define TUI_SCREEN_TURN_SUMMARY_H

#include "agent/events.h"

/* Returns the line as styled text, or NULL if there is nothing to say. The caller frees it. */
char *turn_summary(const struct turn_changes *changes);

#endif
