/* `dgc run` in a remote workspace: the project goes there, and its changes come back. */
#ifndef TUI_APP_REMOTE_RUN_H
#define TUI_APP_REMOTE_RUN_H

#include "tui/front/run.h"

run_wrapper remote_run;

#endif
