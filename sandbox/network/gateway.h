/*
 * The only ways across a private network: the proxy for named hosts with its name server, single
 * ports, and the mirrors by which commands reach a server in another of the launch's boundaries.
 *
 * A socket stays in the network that it was made in. So the supervisor makes one when asked, and
 * dgc listens or connects with it. Commands hold nothing of the host's network. dgc owns the
 * boundary's user namespace, and so can listen on ports below 1024, which no command's server
 * needs.
 */
#ifndef SANDBOX_NETWORK_GATEWAY_H
#define SANDBOX_NETWORK_GATEWAY_H

#include "sandbox/network/admission.h"
#include "sandbox/network/names.h"

/* The owner sets the members of the first group, which are borrowed, and those of `admission`. */
struct gateway {
    struct loop *loop;
    const struct host *host;
    const struct policy *policy;
    struct boundary *const *boundaries;
    void (*notice)(void *data, const char *text);
    void *notice_data;

    struct admission admission;
    struct names names;
    struct listener *listeners;
    struct connection *connections;
    size_t connection_count;
    struct watch mirroring;
    /*
     * Why hosts were not reached since the owner last emptied the list, and every notice given.
     */
    struct strings refusals;
    struct strings announced;
};

/* Makes listeners and connections match the policy, and sets each boundary's proxy variables. */
void gateway_update(struct gateway *gateway);
/* Takes back what the user allowed for one job, and ends the connections to hosts not listed. */
void gateway_revoke(struct gateway *gateway);
/* Closes a boundary's listeners. It must be called before the boundary is freed. */
void gateway_leave(struct gateway *gateway, const struct boundary *boundary);
void gateway_release(struct gateway *gateway);

#endif
