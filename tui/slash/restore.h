/* /sandbox restore puts back the files that dgc has set aside. */
#ifndef TUI_SLASH_RESTORE_H
#define TUI_SLASH_RESTORE_H

#include "tui/slash/command.h"

/* `words` names one file, by its old or its present path. Without it, all are meant. */
slash_handler restore_run;

#endif
