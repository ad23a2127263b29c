/* Which hosts and addresses the proxy serves, and by which way. Nothing here touches the network.
 */
#ifndef SANDBOX_NETWORK_RULES_H
#define SANDBOX_NETWORK_RULES_H

#include "base/address.h"
#include "base/error.h"
#include "base/strings.h"

bool rules_list_host(const struct strings *patterns, const struct address *address);
/* False for a local address, unless that very address is listed. */
bool rules_allow_ip(const struct strings *patterns, const char *ip, int port);

/* The user's own proxy. Owns everything. */
struct upstream {
    /* Without a host, the connection is direct. */
    struct address address;
    /* Lines for it, with the user's password. */
    char *headers;
};

/* `upstream` starts zeroed. Fails for a proxy of a kind that dgc cannot use. */
bool upstream_find(struct upstream *upstream, const struct strings *environment,
                   const struct address *target, bool tunnels, struct error *error);
void upstream_release(struct upstream *upstream);

#endif
