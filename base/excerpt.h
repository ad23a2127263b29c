/* The head and tail of a stream of any length, in bounded memory. */
#ifndef BASE_EXCERPT_H
#define BASE_EXCERPT_H

#include <stdint.h>

#include "base/buffer.h"

struct excerpt {
    /* The owner sets how many bytes to keep in all. */
    size_t limit;
    struct buffer head;
    struct buffer tail;
    uint64_t total;
};

void excerpt_add(struct excerpt *excerpt, const char *bytes, size_t length);
/* Appends the excerpt as valid UTF-8, with a line that says how much was left out. */
void excerpt_write(const struct excerpt *excerpt, struct buffer *out);
/* Empties the excerpt, but keeps its limit. */
void excerpt_release(struct excerpt *excerpt);

#endif
