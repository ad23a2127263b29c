/*
 * The name server that commands see. It looks nothing up: each name gets a placeholder address, and
 * a connection to that address tells dgc which name was meant. It does no I/O.
 */
#ifndef SANDBOX_NETWORK_NAMES_H
#define SANDBOX_NETWORK_NAMES_H

#include "base/buffer.h"
#include "base/strings.h"

enum {
    /* A longer query is cut here, which loses only records that are ignored. */
    NAMES_MAX_QUERY = 512,
    /* Beyond this many names, the oldest is forgotten. */
    NAMES_MAX_KNOWN = 4096,
};

/* A zeroed table is empty. */
struct names {
    struct strings known;
    size_t forgotten;
};

/*
 * Appends the answer to a command's DNS query, or nothing if that is no query. `own_name` is the
 * machine's, which leads to the boundary's own loopback.
 */
void names_answer(struct names *names, const char *own_name, const unsigned char *query,
                  size_t length, struct buffer *out);
/* Returns, borrowed, the name whose placeholder is `ip`, or NULL. */
const char *names_find(const struct names *names, const char *ip);
/* Adds the names that `hosts`, a text in the form of /etc/hosts, gives to `ip`. */
void names_find_in_hosts(const char *hosts, const char *ip, struct strings *found);
void names_release(struct names *names);

#endif
