/* The forms of /sandbox that grant one thing, or take that back. */
#ifndef TUI_SLASH_GRANTS_H
#define TUI_SLASH_GRANTS_H

#include "tui/slash/command.h"

/* True when `words`, which follow /sandbox, are one of those forms. */
bool grants_recognise(const char *words);
slash_handler grants_run;

#endif
