/* `dgc clean`: lists the stores, and removes the checkpoints and caches of projects that are gone.
 */
#ifndef TUI_FRONT_CLEAN_H
#define TUI_FRONT_CLEAN_H

#include "tui/arguments.h"

/* Returns the exit status. */
int clean_main(const struct arguments *arguments);

#endif
