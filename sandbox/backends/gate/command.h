/* One simple command: its redirections, its assignments and the shell's own commands. */
#ifndef SANDBOX_BACKENDS_GATE_COMMAND_H
#define SANDBOX_BACKENDS_GATE_COMMAND_H

#include "sandbox/backends/gate/directories.h"

/* All are patterns, with their braces and `~` not yet expanded. */
struct gate_command {
    struct strings assignments;
    struct strings words;
    /* The files that its redirections write. */
    struct strings outputs;
    /* Borrowed; as in `struct gate_call`. */
    const char *input;
    /* A redirection could fail, and then the command does not run. */
    bool may_not_start;
};

void gate_command_release(struct gate_command *command);

/* Denies what is refused in every directory of `from`, and asks if in some. Adds to `exits`. */
void gate_judge_command(struct gate_scan *scan, const struct gate_command *command,
                        const struct strings *from, struct gate_exits *exits);

#endif
