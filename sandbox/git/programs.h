/* The programs that a git setting makes git start, as far as its text shows them. */
#ifndef SANDBOX_GIT_PROGRAMS_H
#define SANDBOX_GIT_PROGRAMS_H

#include "sandbox/git/config.h"

/* Each name is as it was written: a bare name for PATH, or a path that may start with `~`. */
struct git_programs {
    /* Git would run these if they existed. */
    struct strings commands;
    /* Their first operands, each of which is a script if it is a file. */
    struct strings operands;
    /* The first words of keys that dgc does not know, which count if they are executable files. */
    struct strings guesses;
};

void git_programs_add_setting(struct git_programs *programs, const struct git_setting *setting);
/* Adds git itself, what it starts by default, and what the host's variables name. */
void git_programs_add_defaults(struct git_programs *programs, const struct host *host);
/* Adds the interpreter of the script at `path`, if it is one. */
void git_programs_add_interpreter(struct git_programs *programs, const char *path);
void git_programs_release(struct git_programs *programs);

#endif
