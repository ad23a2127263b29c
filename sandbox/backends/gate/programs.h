/* Judges a program's words by its row in one of the scan's tables. */
#ifndef SANDBOX_BACKENDS_GATE_PROGRAMS_H
#define SANDBOX_BACKENDS_GATE_PROGRAMS_H

#include "sandbox/backends/gate/options.h"

/* `words` start with the program's name. `call` gives the directory and the input. */
void gate_judge_program(const struct gate_call *call, const struct strings *words);
/* Judges the words after a name by that name's row in `table`. False if it has none. */
bool gate_judge_by_table(const struct gate_call *call, const struct gate_program *table,
                         const char *name, const struct strings *words);

/* For the tables: it writes all its targets, the first, or into the working directory. */
gate_judge gate_writes_targets, gate_writes_first, gate_writes_here;

#endif
