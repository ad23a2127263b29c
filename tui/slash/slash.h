/* The table of slash commands. Help and completion come from it. */
#ifndef TUI_SLASH_SLASH_H
#define TUI_SLASH_SLASH_H

#include "tui/shell/shell.h"

/* This is false for a line that starts with a path, such as /etc/hosts, which is a prompt. */
bool slash_is_command(const char *line);
bool slash_needs_idle_agent(const char *line);
/* Returns the static help of the command called exactly `name`, or NULL. */
const char *slash_help(const char *name);
/* Runs the command on `line`, which starts with the slash, and gives its answer to the view. */
void slash_run(struct shell *shell, const char *line);
/* Adds every whole line that starts as `typed` does. */
void slash_complete(const char *typed, struct strings *lines);

#endif
