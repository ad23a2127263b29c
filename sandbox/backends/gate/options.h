/* Sorts a program's words into options and operands, as the program itself would. */
#ifndef SANDBOX_BACKENDS_GATE_OPTIONS_H
#define SANDBOX_BACKENDS_GATE_OPTIONS_H

#include "sandbox/backends/gate/state.h"

struct gate_arguments;
typedef void gate_judge(const struct gate_call *call, const struct gate_arguments *arguments);

/*
 * Describes one program, as a row of a table. Each string is a list of names separated by blanks,
 * and may be NULL.
 */
struct gate_program {
    const char *names;
    /* Judges whatever `directories` and `outputs` do not cover. It may be NULL. */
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
    /* The number of leading operands that are not targets, such as chmod's mode. */
    size_t skip;
    unsigned how;

    /* The program accepts any prefix of a long option. */
    bool abbreviates;
    /* The program has no clusters of short options, so -MF is one option. */
    bool has_long_singles;
    /* The program's options end at its first operand. */
    bool stops_early;
};

/* A program's words, sorted out. Every word is a pattern (see words.h). */
struct gate_arguments {
    const struct gate_program *program;
    /* All the words after the program's name, borrowed. */
    const struct strings *words;
    /* The options in order, and at the same index each one's value or "". */
    struct strings options;
    struct strings values;
    struct strings operands;
};

/* Fills in `arguments`, of which the caller has set only `program` and `words`. */
void gate_arguments_parse(struct gate_arguments *arguments);
void gate_arguments_release(struct gate_arguments *arguments);

/* Returns the value of the last of `options` that was given, borrowed, or NULL if none was. */
const char *gate_option(const struct gate_arguments *arguments, const char *options);
/* Returns the operand at `index`, borrowed, or NULL if there are not that many. */
const char *gate_operand(const struct gate_arguments *arguments, size_t index);
/*
 * Returns the operands after those that the program skips. The list is a view: do not release it.
 */
struct strings gate_targets(const struct gate_arguments *arguments);
/* Returns the program's WRITE_* flags, as its options change them. */
unsigned gate_how(const struct gate_arguments *arguments);

#endif
