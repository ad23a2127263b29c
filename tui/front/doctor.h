/* `dgc doctor`: starts the sandbox for real, and says what holds or why it cannot start. */
#ifndef TUI_FRONT_DOCTOR_H
#define TUI_FRONT_DOCTOR_H

#include "tui/arguments.h"

/* Returns the exit status. */
int doctor_main(const struct arguments *arguments);

#endif
