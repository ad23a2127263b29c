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

/*
 * Asks the user about HOST:PORT, or returns false if nobody can be asked. The answer comes later,
 * from the loop, through `gateway_answer`.
 */
typedef bool gateway_question(void *data, const char *place);

/* The owner sets the members of the first group, which are borrowed. `ask` may be NULL. */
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
    /*
     * Why hosts were refused since the owner last emptied the list, and every notice given so far.
     */
    struct strings refusals;
    struct strings announced;
};

/* Makes listeners and connections match the policy, and sets each boundary's proxy variables. */
void gateway_update(struct gateway *gateway);
/* Closes a boundary's listeners. It must be called before the boundary is freed. */
void gateway_leave(struct gateway *gateway, const struct boundary *boundary);
/*
 * Gives the user's answer about `place`. NULL stands for every open question, and must be a
 * refusal.
 */
void gateway_answer(struct gateway *gateway, const char *place, bool allowed);
void gateway_release(struct gateway *gateway);

#endif
