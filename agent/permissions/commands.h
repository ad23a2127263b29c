/* The patterns of Bash rules, matched against a command line. */
#ifndef AGENT_PERMISSIONS_COMMANDS_H
#define AGENT_PERMISSIONS_COMMANDS_H

#include "base/shell_lexer.h"
#include "base/strings.h"

/* Returns true when the user allowed this line letter for letter, as the answer "always" does. */
bool commands_match_exactly(const struct strings *patterns, const char *text);
/* Matches as allow rules do: true only when each command in the line is surely covered by some
 * pattern. */
bool commands_all_match(const struct strings *patterns, const char *text,
                        const struct shell_line *line);
/* Returns true when a glob, a variable or braces could turn a command into one of `patterns`. */
bool commands_may_expand_to(const struct strings *patterns, const struct shell_line *line);
/* Matches as deny and ask rules do: true when any command may be meant, also behind `env`, `sh -c`,
 * a path or git's own options. */
bool commands_any_match(const char *pattern, const char *text, const struct shell_line *line);
/* Returns static words for what keeps the line from being checked against the patterns of deny and
 * ask rules, or NULL. */
const char *commands_obstacle(const struct strings *patterns, const struct shell_line *line);

#endif
