/* Expands braces and `~` in a word, as bash does. */
#ifndef SANDBOX_BACKENDS_GATE_EXPANSION_H
#define SANDBOX_BACKENDS_GATE_EXPANSION_H

#include "sandbox/backends/gate/state.h"

/* Adds the words that `word` expands to. Wildcards are left for `gate_match`. */
void gate_expand(struct gate_scan *scan, const char *word, struct strings *words);

#endif
