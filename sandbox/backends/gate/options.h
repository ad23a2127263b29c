/* Sorts a program's words into options and operands, as the program itself would. */
#ifndef SANDBOX_BACKENDS_GATE_OPTIONS_H
#define SANDBOX_BACKENDS_GATE_OPTIONS_H

#include "sandbox/backends/gate/state.h"

struct gate_arguments;
typedef void gate_judge(const struct gate_call *call, const struct gate_arguments *arguments);

/* A row of a table. Each text is a list with blanks between its names, and may be NULL. */
struct gate_program {
    const char *names;
    /* What is left to judge after `directories` and `outputs`; may be NULL. */
    gate_judge *judge;

    /* Options that take a value: a directory to change to, a path to write, or anything else. */
    const char *directories;
    const char *outputs;
    const char *values;
    /* Options whose value is optional, and so is in the same word. */
    const char *attached;
    /* Long options without a value that `judge` looks for, or that look like abbreviations. */
    const char *flags;

    /* `judge` is called only with one of `when`, if there are any, and with none of `unless`. */
    const char *when;
    const char *unless;
    /* Options that add WRITE_TREE to `how`, and that turn WRITE_THROUGH on or off. */
    const char *recursive;
    const char *flips_links;
    /* Options that take the place of the operands that `skip` counts. */
    const char *instead;
    /* Leading operands that are no targets, such as chmod's mode. */
    size_t skip;
    unsigned how;

    /* It accepts any prefix of a long option. */
    bool abbreviates;
    /* It has no clusters: -MF is one option. */
    bool has_long_singles;
    /* Its options end at the first operand. */
    bool stops_early;
};

/* All are patterns. */
struct gate_arguments {
    const struct gate_program *program;
    /* Borrowed: everything after the program's name. */
    const struct strings *words;
    /* Each option in order, and beside it its value or "". */
    struct strings options;
    struct strings values;
    struct strings operands;
};

/* `arguments` starts with only its program and words. */
void gate_arguments_parse(struct gate_arguments *arguments);
void gate_arguments_release(struct gate_arguments *arguments);

/* The value of the last of these options, borrowed; NULL if none was given. */
const char *gate_option(const struct gate_arguments *arguments, const char *options);
/* Borrowed; NULL if there are fewer. */
const char *gate_operand(const struct gate_arguments *arguments, size_t index);
/* The operands after those to skip. It borrows them, and is not to be released. */
struct strings gate_targets(const struct gate_arguments *arguments);
/* The program's `how`, as its options change it. */
unsigned gate_how(const struct gate_arguments *arguments);

#endif
