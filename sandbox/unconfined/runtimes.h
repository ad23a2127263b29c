/* What well-known programs run besides themselves. */
#ifndef SANDBOX_UNCONFINED_RUNTIMES_H
#define SANDBOX_UNCONFINED_RUNTIMES_H

#include "base/strings.h"

/* The kinds before RUNTIME_FILTER run their first operand. */
enum runtime_kind {
    /* It runs the command that its arguments give, as `env` does. */
    RUNTIME_WRAPPER,
    RUNTIME_SHELL,
    RUNTIME_PYTHON,
    /* It runs the script that its arguments name. */
    RUNTIME_INTERPRETER,
    /* Its arguments are data, but for the script that an option such as -f names. */
    RUNTIME_FILTER,
    /* It runs a package, and prefers one that is installed in the working directory. */
    RUNTIME_PACKAGE,
    /* It builds or runs the project in its working directory. */
    RUNTIME_PROJECT,
};

/* Each list ends with NULL, and may itself be NULL. */
struct runtime {
    enum runtime_kind kind;
    const char *const *names;
    /* The endings of the files that a script can load from its own directory. */
    const char *const *suffixes;
    /* What it obeys in the script's or the working directory, and in those above. */
    const char *const *inputs;
};

/* Returns the runtime of a program such as /usr/bin/python3.12, or NULL if it is none. */
const struct runtime *runtime_find(const char *program);

enum shell_mode {
    SHELL_ALWAYS = 1,
    SHELL_LOGIN = 2,
    SHELL_INTERACTIVE = 4,
};

/* Adds the files that the named shell reads first in those `modes`, with variables unexpanded. */
void runtime_list_startup_files(const char *shell, unsigned modes, struct strings *files);

#endif
