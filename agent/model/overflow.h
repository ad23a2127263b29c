/* Recognises the ways in which servers say that a request is too long. */
#ifndef AGENT_MODEL_OVERFLOW_H
#define AGENT_MODEL_OVERFLOW_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* A number outside these counts something other than a context's tokens. */
    SMALLEST_CONTEXT = 256,
    LARGEST_CONTEXT = 1000 * 1000 * 1000,
};

struct overflow {
    bool happened;
    /* The server counted the room that the request keeps for the reply. */
    bool counts_reply;
    /* The size of the context in tokens, or 0 when the error does not give it. */
    size_t size;
};

/* `error` is all that the server said, as JSON or as prose. */
struct overflow overflow_read(long status, const char *error);

#endif
