/* `dgc run`: one command, confined, as if dgc were not there. */
#ifndef TUI_FRONT_RUN_H
#define TUI_FRONT_RUN_H

#include "tui/arguments.h"

/* Returns the exit status. */
int run_main(const struct arguments *arguments);

#endif
