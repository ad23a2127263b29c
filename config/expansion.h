/* ${NAME} and ${NAME:-default} in a server of .mcp.json. */
#ifndef CONFIG_EXPANSION_H
#define CONFIG_EXPANSION_H

#include "base/json.h"

/* It owns its lists, but not `variables`. */
struct expansion {
    /* Entries of NAME=value. */
    const struct strings *variables;
    /* The names whose values were put in. */
    struct strings used;
    /* The names whose defaults were put in. */
    struct strings defaulted;
    /* The names that have no value and no default, and so stay as they were written. */
    struct strings unset;
};

/* Returns a copy of the server's `entry` with its variables replaced, which the caller owns. */
json_t *expansion_of_server(struct expansion *expansion, json_t *entry);
void expansion_release(struct expansion *expansion);

#endif
