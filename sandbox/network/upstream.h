/* Finds the user's own proxy, to which dgc passes requests on. It does no I/O. */
#ifndef SANDBOX_NETWORK_UPSTREAM_H
#define SANDBOX_NETWORK_UPSTREAM_H

#include "base/address.h"
#include "base/error.h"
#include "base/strings.h"

/* It owns its members. */
struct upstream {
    /* The proxy's address. It has no host when the connection is direct. */
    struct address address;
    /* The header lines for the proxy, which may hold the user's password. NULL if it is direct. */
    char *headers;
};

/*
 * Finds the proxy that `environment` names for `target`, if any. `upstream` starts zeroed. Fails
 * for a proxy of a kind that dgc cannot use.
 */
bool upstream_find(struct upstream *upstream, const struct strings *environment,
                   const struct address *target, bool tunnels, struct error *error);
void upstream_release(struct upstream *upstream);

#endif
