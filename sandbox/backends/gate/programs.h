/* Judges a program's words by its row in one of the scan's tables. */
#ifndef SANDBOX_BACKENDS_GATE_PROGRAMS_H
#define SANDBOX_BACKENDS_GATE_PROGRAMS_H

#include "sandbox/backends/gate/options.h"

/* Judges a command whose `words` start with the program's name, in the directory of `call`. */
void gate_judge_program(const struct gate_call *call, const struct strings *words);
/* Judges the `words` after `name` by that name's row in `table`. Returns false if it has no row. */
bool gate_judge_by_table(const struct gate_call *call, const struct gate_program *table,
                         const char *name, const struct strings *words);

/* These judge a program that writes all its targets, only the first, or its working directory. */
gate_judge gate_writes_targets, gate_writes_first, gate_writes_here;

#endif
