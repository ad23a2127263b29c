/* For `dgc run` in a pod: the project goes there, and its changes come back. */
#ifndef TUI_SHELL_COURIER_H
#define TUI_SHELL_COURIER_H

#include "tui/front/run.h"

run_courier carry_project;

#endif
