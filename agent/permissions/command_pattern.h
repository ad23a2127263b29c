/*
 * The pattern of a Bash rule, read as the simple command that it is. It covers a command part by
 * part: the variables that are set, the program, the arguments and the redirections.
 */
#ifndef AGENT_PERMISSIONS_COMMAND_PATTERN_H
#define AGENT_PERMISSIONS_COMMAND_PATTERN_H

#include "agent/permissions/spelling.h"

/* A pattern owns all but `text`. */
struct command_pattern {
    const char *text;
    struct shell_line line;
    /* The one command in `line`. It is NULL if the pattern is anything else, and so covers none. */
    const struct shell_command *command;
    /* The program and its arguments. It is enough that one of these forms matches. */
    struct spelling forms[3];
    size_t form_count;
};

/* Reads `text`, which it borrows, into the zeroed `pattern`. */
void command_pattern_parse(struct command_pattern *pattern, const char *text);
/* Returns true when `command`, of a line without doubt, surely does no more than `pattern` says. */
bool command_pattern_covers(const struct command_pattern *pattern,
                            const struct shell_command *command);
/* Returns true when the words of `command` might expand to what `pattern` says. */
bool command_pattern_may_cover(const struct command_pattern *pattern,
                               const struct shell_command *command);
void command_pattern_release(struct command_pattern *pattern);

#endif
