/* /sandbox hide, which adds to sandbox_hide, and /sandbox unhide. */
#ifndef TUI_SLASH_HIDE_H
#define TUI_SLASH_HIDE_H

#include "tui/slash/command.h"

slash_handler hide_run;
slash_handler hide_undo;

#endif
