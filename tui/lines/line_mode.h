/* The shell as one line after another: on a terminal with libedit, and otherwise from a pipe. */
#ifndef TUI_LINES_LINE_MODE_H
#define TUI_LINES_LINE_MODE_H

#include "tui/shell/shell.h"

/* Opens and closes `shell`. */
bool line_mode_run(struct shell *shell, struct error *error);

#endif
