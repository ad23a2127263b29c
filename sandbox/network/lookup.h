/* Looks an allowed name up, and chooses the addresses to connect to. Those that were checked are
 * the ones dialled, so a second lookup cannot change them. */
#ifndef SANDBOX_NETWORK_LOOKUP_H
#define SANDBOX_NETWORK_LOOKUP_H

#include "base/json.h"
#include "sandbox/network/upstream.h"

/* Both lists hold IP addresses. */
struct lookup_choice {
    /* The target's allowed addresses, or those of the user's proxy. */
    struct strings usable;
    /* These are the target's addresses that stop the connection. None is usable then. */
    struct strings refused;
};

typedef bool lookup_filter(void *data, const char *ip, int port);

/* Blocks, and so runs in a worker. The caller owns the result. */
json_t *lookup_run(const struct address *target, const struct upstream *upstream);
/* Fills the zeroed `choice` from the result of `lookup_run`, which may be NULL. */
void lookup_choose(struct lookup_choice *choice, const json_t *found, const struct address *target,
                   const struct upstream *upstream, lookup_filter *allows, void *data);
void lookup_choice_release(struct lookup_choice *choice);

#endif
