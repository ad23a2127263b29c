/*
 * The only ways across a private network: the proxy for named hosts, and single ports.
 *
 * A socket stays in the network that it was made in. So the supervisor makes one when asked, and
 * dgc listens or connects with it. No relay runs inside, and commands hold nothing of the host's
 * network.
 */
#ifndef SANDBOX_NETWORK_GATEWAY_H
#define SANDBOX_NETWORK_GATEWAY_H

#include "base/address.h"
#include "sandbox/boundary/boundary.h"

/* Asks the user about HOST:PORT; `gateway_answer` follows from the loop. False when nobody can be
 * asked. */
typedef bool gateway_question(void *data, const char *place);

/* The owner sets the first group, which is borrowed; `ask` may be NULL. */
struct gateway {
    struct loop *loop;
    const struct host *host;
    const struct policy *policy;
    struct boundary *const *boundaries;
    void (*notice)(void *data, const char *text);
    void *notice_data;
    gateway_question *ask;
    void *ask_data;

    struct listener *listeners;
    struct connection *connections;
    size_t connection_count;
    /* What the user has allowed for this launch, as HOST:PORT. */
    struct strings approved;
    /* Why hosts were refused since the owner last took these away; and all that the user was told.
     */
    struct strings refusals;
    struct strings announced;
};

/* Opens and closes ways to match the policy and the boundaries, and sets their proxy variables. */
void gateway_update(struct gateway *gateway);
/* Before a boundary is freed. */
void gateway_leave(struct gateway *gateway, const struct boundary *boundary);
/* A NULL `place` answers every connection that waits, and must be a refusal. */
void gateway_answer(struct gateway *gateway, const char *place, bool allowed);
void gateway_release(struct gateway *gateway);

#endif
