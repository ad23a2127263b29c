/* The shell as a full screen. */
#ifndef TUI_SCREEN_SCREEN_H
#define TUI_SCREEN_SCREEN_H

#include "tui/shell/shell.h"

enum screen_outcome {
    SCREEN_DONE,
    SCREEN_FAILED,
    /* The terminal cannot show a full screen. Nothing has happened, so line mode can take over. */
    SCREEN_IMPOSSIBLE,
};

/* Opens and closes `shell`. */
enum screen_outcome screen_run(struct shell *shell, struct error *error);

#endif
