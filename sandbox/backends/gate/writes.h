/* Checks a program's writes against the fence. */
#ifndef SANDBOX_BACKENDS_GATE_WRITES_H
#define SANDBOX_BACKENDS_GATE_WRITES_H

#include "sandbox/backends/gate/state.h"

/* How a program treats a path. */
enum {
    /* The program makes or replaces the name itself, even if that is a link. */
    WRITE_NAME = 1 << 0,
    /* The program follows a link at the end of the path. */
    WRITE_THROUGH = 1 << 1,
    /* The program only sends bytes there, which does no harm to /dev/null and the like. */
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
/* Checks a write to `real`, which `word` was already found to lead to. It may be GATE_UNKNOWN. */
void gate_write_real(const struct gate_call *call, const char *word, const char *real,
                     unsigned how);
/* Reports GATE_ASK, because the program runs `what`, such as "inline code". */
void gate_runs_unseen(const struct gate_call *call, const char *what);

#endif
