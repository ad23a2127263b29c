/* /sandbox hide, which adds to sandbox_hide. */
#ifndef TUI_SLASH_HIDE_H
#define TUI_SLASH_HIDE_H

#include "tui/slash/command.h"

slash_handler hide_run;

#endif
