/* /help, which lists the commands in groups or explains one. */
#ifndef TUI_SLASH_HELP_H
#define TUI_SLASH_HELP_H

#include "tui/slash/command.h"

extern const struct slash_command help_command;

/* Adds every name that may follow /help, without a slash. They are safe for a terminal. */
void help_list_topics(const struct shell *shell, struct strings *topics);

#endif
