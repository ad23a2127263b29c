/* One launch's use of the project's kept cache. */
#ifndef SANDBOX_BOUNDARY_CACHE_USE_H
#define SANDBOX_BOUNDARY_CACHE_USE_H

#include "sandbox/host.h"

/* A zeroed struct stands for a cache that is not in use, and is safe to release. */
struct cache_use {
    const struct host *host;
    int lock;
};

/* Makes the cache where that is possible, and keeps it from being trimmed. Adds what the last trim
 * has to tell to `notices`. Borrows `host`. */
void cache_use_begin(struct cache_use *use, const struct host *host, struct strings *notices);
/* No confined process may be left. A trim that is due goes on in a process of its own. */
void cache_use_release(struct cache_use *use);

#endif
