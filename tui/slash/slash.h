/* The table of slash commands. Help and completion come from it. */
#ifndef TUI_SLASH_SLASH_H
#define TUI_SLASH_SLASH_H

#include "tui/shell/shell.h"

struct slash_command;

/* The built-in commands in the order of the menu, and then NULL. */
extern const struct slash_command *const slash_commands[];

/* Returns the built-in command that the first word of `line` names, by an alias too, or NULL. */
const struct slash_command *slash_find(const char *line);
/* Adds the name, with its slash, and the help of each skill that the user can run by that name.
 * Both are safe for a terminal. Unless `anew`, the folders are searched at most once in a turn. */
void slash_list_custom(const struct shell *shell, bool anew, struct strings *names,
                       struct strings *helps);
/* Adds every name that may follow /help, without a slash. They are safe for a terminal. */
void slash_list_topics(const struct shell *shell, struct strings *topics);
/* This is false for a line that starts with a path, such as /etc/hosts, which is a prompt. */
bool slash_is_command(const char *line);
/* Returns whether `line` runs a skill or a custom command. A built-in one keeps its name. */
bool slash_is_custom(const struct shell *shell, const char *line);
bool slash_needs_idle_agent(const struct shell *shell, const char *line);
/* Tells the agent the names of the built-in commands. */
void slash_reserve_names(const struct shell *shell);
/* Runs the command on `line`, which starts with the slash, and gives its answer to the view. */
void slash_run(struct shell *shell, const char *line);
/* Adds every whole line that starts as `typed` does, and for each its help, which may be empty.
 * Both are safe for a terminal. */
void slash_complete(const struct shell *shell, const char *typed, struct strings *lines,
                    struct strings *helps);

#endif
