/* Judges one simple command: its redirections, its assignments and the shell's builtins. */
#ifndef SANDBOX_BACKENDS_GATE_COMMAND_H
#define SANDBOX_BACKENDS_GATE_COMMAND_H

#include "sandbox/backends/gate/directories.h"

/* Every word is a pattern (see words.h), whose braces and `~` are not yet expanded. */
struct gate_command {
    struct strings assignments;
    struct strings words;
    /* The files that its redirections write. */
    struct strings outputs;
    /* The borrowed pattern of a here-document or here-string on its standard input, or NULL. */
    const char *input;
    /* True if a redirection could fail, which would keep the command from running. */
    bool may_not_start;
};

void gate_command_release(struct gate_command *command);

/*
 * Judges the command in each directory of `from`. A write that is refused in all of them is denied,
 * and one refused in only some is asked about. Adds where the shell may be next to `exits`.
 */
void gate_judge_command(struct gate_scan *scan, const struct gate_command *command,
                        const struct strings *from, struct gate_exits *exits);

#endif
