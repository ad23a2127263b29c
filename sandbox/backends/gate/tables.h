/* What the scan knows of programs. A program that is in no table is taken to write nothing. */
#ifndef SANDBOX_BACKENDS_GATE_TABLES_H
#define SANDBOX_BACKENDS_GATE_TABLES_H

#include "sandbox/backends/gate/options.h"

/* Each table is in the file of its name, and ends with a row without names. */
extern const struct gate_program gate_files[], gate_copies[], gate_archives[], gate_builders[],
    gate_editors[], gate_find[], gate_git[], gate_wrappers[], gate_interpreters[];

#endif
