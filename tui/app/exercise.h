/* `dgc doctor --exercise`: the tools on the chosen backend, in a scratch project and with no
 * model. */
#ifndef TUI_APP_EXERCISE_H
#define TUI_APP_EXERCISE_H

#include "tui/shell/shell.h"

/* This changes the settings of the launch. */
bool exercise_run(struct shell *shell, struct error *error);

#endif
