/* `dgc -p` and `dgc review`: the answer on standard output, and all else on standard error. */
#ifndef TUI_LINES_ONE_TURN_H
#define TUI_LINES_ONE_TURN_H

#include "tui/shell/shell.h"

/* Opens and closes `shell`. */
bool one_turn_run(struct shell *shell, struct error *error);

#endif
