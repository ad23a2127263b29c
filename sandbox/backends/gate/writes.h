/* Puts one write before the fence. */
#ifndef SANDBOX_BACKENDS_GATE_WRITES_H
#define SANDBOX_BACKENDS_GATE_WRITES_H

#include "sandbox/backends/gate/state.h"

/* How a program treats a path. */
enum {
    /* It makes or replaces the name itself, even if that is a link. */
    WRITE_NAME = 1 << 0,
    /* It goes through a link at the end. */
    WRITE_THROUGH = 1 << 1,
    /* It only sends bytes there, which does /dev/null and the like no harm. */
    WRITE_BYTES = 1 << 2,
    WRITE_TREE = 1 << 3,
    /* What was there may be gone afterwards, or closed to `cd`. */
    WRITE_DISTURBS = 1 << 4,
    /* The program is only likely to write, so a place that cannot be seen is worth no question. */
    WRITE_LIKELY = 1 << 5,

    WRITE_FILE = WRITE_THROUGH | WRITE_BYTES,
    WRITE_REMOVE = WRITE_NAME | WRITE_DISTURBS,
};

void gate_write(const struct gate_call *call, const char *word, unsigned how);
void gate_write_each(const struct gate_call *call, const struct strings *words, unsigned how);
/* For a path that `word` was already found to lead to. It may be GATE_UNKNOWN. */
void gate_write_real(const struct gate_call *call, const char *word, const char *real,
                     unsigned how);
/* Asks, because the program runs `what`, as in "inline code". */
void gate_runs_unseen(const struct gate_call *call, const char *what);

#endif
