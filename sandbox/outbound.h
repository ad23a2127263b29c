/*
 * Holds a connection that dgc itself makes for the model to the rules for a command's. It is made
 * outside every boundary, so a private address needs a grant of its own as a loopback one does.
 */
#ifndef SANDBOX_OUTBOUND_H
#define SANDBOX_OUTBOUND_H

#include "base/address.h"
#include "base/error.h"
#include "base/json.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"

/* Everything is borrowed. */
struct outbound {
    const struct host *host;
    const struct policy *policy;
    /* Each HOST:PORT that the user has allowed for this call. It may be NULL. */
    const struct strings *allowed;
    const struct address *target;
    bool uses_tls;
};

enum outbound_access {
    OUTBOUND_GRANTED,
    /* No grant names the target, but the network is on or the sandbox off. */
    OUTBOUND_OPEN,
    OUTBOUND_NEEDS_GRANT,
};

/* Where to connect, or what stands in the way. It starts zeroed, and owns its members. */
struct outbound_route {
    struct strings ips;
    int port;
    /* If the addresses are those of the user's proxy, these are its header lines. */
    char *proxy_headers;
    /* Each IP:PORT that the target leads to and that needs a grant. `ips` is empty then. */
    struct strings ungranted;
};

/* Judges the target by its name, which must not be looked up while it needs a grant. */
enum outbound_access outbound_judge(const struct outbound *outbound);
/* Returns whether the user may be asked about the HOST:PORT `place`. */
bool outbound_may_ask(const struct outbound *outbound, const char *place);
/* Logs that the target was refused, for its own sake or for that of `place`, to which it leads.
 * Returns why, with the grant that would allow it. The caller frees that. */
char *outbound_refuse(const struct outbound *outbound, const char *place);

/* Blocks, and so runs in a worker. The caller owns the result. */
json_t *outbound_look_up(const struct outbound *outbound, struct error *error);
/* Judges each address that `outbound_look_up` has `found`. */
bool outbound_find_route(const struct outbound *outbound, const json_t *found,
                         struct outbound_route *route, struct error *error);
void outbound_route_release(struct outbound_route *route);

#endif
