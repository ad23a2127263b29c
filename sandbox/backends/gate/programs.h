/* What the scan knows of programs. One that is in no table is taken to write nothing. */
#ifndef SANDBOX_BACKENDS_GATE_PROGRAMS_H
#define SANDBOX_BACKENDS_GATE_PROGRAMS_H

#include "sandbox/backends/gate/options.h"

/* Each table is in the file of its name, and ends with a row without names. */
extern const struct gate_program gate_files[], gate_copies[], gate_archives[], gate_builders[],
    gate_editors[], gate_find[], gate_git[], gate_wrappers[], gate_interpreters[];

/* `words` start with the program's name. `call` gives the directory and the input. */
void gate_judge_program(const struct gate_call *call, const struct strings *words);
/* Judges the words after a name by that name's row in `table`. False if it has none. */
bool gate_judge_by_table(const struct gate_call *call, const struct gate_program *table,
                         const char *name, const struct strings *words);

/* For the tables: it writes all its targets, the first, or into the working directory. */
gate_judge gate_writes_targets, gate_writes_first, gate_writes_here;

#endif
