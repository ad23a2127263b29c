/*
 * The programs that a command line starts, as deny and ask rules look for them: inside compound
 * commands and substitutions, behind wrappers and paths, and in the scripts that shells are given.
 */
#ifndef AGENT_PERMISSIONS_INVOCATIONS_H
#define AGENT_PERMISSIONS_INVOCATIONS_H

#include "base/shell_lexer.h"

struct invocation {
    /* One way to read a command. Its `source` is NULL unless that is how it was typed. */
    struct shell_command command;
    /* The words follow a wrapper or a shell, but are probably not what that runs. */
    bool is_guess;
};

typedef bool invocation_test(const struct invocation *invocation, const void *data);

/* Returns true when `test` holds for any invocation, which it borrows for the call. */
bool invocations_any(const struct shell_line *line, invocation_test *test, const void *data);
/* Returns static words for what keeps a program of the line from being known, or NULL. */
const char *invocations_obstacle(const struct shell_line *line);
/* Returns the index of the program that the first of `words` runs, as `env` does, or else `count`.
 */
size_t invocations_find_wrapped(const struct shell_word *words, size_t count);

#endif
