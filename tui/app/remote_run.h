/* For `dgc run` in a pod: the project goes there, and its changes come back. */
#ifndef TUI_APP_REMOTE_RUN_H
#define TUI_APP_REMOTE_RUN_H

#include "tui/front/run.h"

run_courier carry_project;

#endif
