/* Follows a script's lists, pipelines, branches, loops and functions. */
#ifndef SANDBOX_BACKENDS_GATE_FLOW_H
#define SANDBOX_BACKENDS_GATE_FLOW_H

#include "sandbox/backends/gate/state.h"

/* Judges the pattern `word` as the script of a new shell that `call` starts. */
void gate_judge_script(const struct gate_call *call, const char *word);

#endif
