/* Text that differs only in what is hard to see: white space, and the kind of quotes and dashes. */
#ifndef AGENT_TOOLS_LOOKALIKES_H
#define AGENT_TOOLS_LOOKALIKES_H

#include <stdbool.h>

#include "base/buffer.h"

struct lookalike {
    /* Its lines, counting from 0. */
    size_t first_line;
    size_t line_count;
    /* The first few differences in words, each after a newline. */
    struct buffer differences;
};

/* Returns `text` without white space, and with ASCII quotes and dashes. The caller frees it. */
char *lookalikes_fold(const char *text);
/* Finds the first place in `text` that folds as `wanted` does. `found` starts zeroed. */
bool lookalike_find(struct lookalike *found, const char *text, const char *wanted);
void lookalike_release(struct lookalike *found);

#endif
