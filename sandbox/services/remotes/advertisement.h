/* Reads the branches and tags that a server lists, from its answers to a fetch as they pass. */
#ifndef SANDBOX_SERVICES_REMOTES_ADVERTISEMENT_H
#define SANDBOX_SERVICES_REMOTES_ADVERTISEMENT_H

#include "base/buffer.h"
#include "sandbox/host.h"

/* The owner sets `host`, which is borrowed. */
struct advertisement {
    const struct host *host;
    /* The start of a packet whose rest has not come, and the tips since the last flush. */
    struct buffer pending;
    struct strings tips;
    /* What follows is no longer in packets. */
    bool has_ended;
};

/* Takes a `struct advertisement`. It records each whole list as fetched, so call it before the
 * command gets the bytes. */
void advertisement_read(void *data, const char *bytes, size_t length);
void advertisement_release(struct advertisement *advertisement);

#endif
