/*
 * The lock between the launches that use a kept cache and the process that trims it. A launch waits
 * for one step of a trim at most, and ends the trim. The lock lies outside the cache, where no
 * command can take it.
 */
#ifndef SANDBOX_BOUNDARY_CACHE_LOCK_H
#define SANDBOX_BOUNDARY_CACHE_LOCK_H

#include "base/buffer.h"
#include "sandbox/host.h"

/* Returns the path of the file `name` in the project's record, which the caller frees. */
char *cache_record_file(const struct host *host, const char *name);
/* These two return a descriptor that the caller closes, or -1. The second also takes the lock for a
 * launch, and counts as a visit. */
int cache_lock_open(const struct host *host);
int cache_lock_share(const struct host *host);
/* Takes the lock alone, without waiting. The first call notes the latest visit in the empty
 * `visit`, and a later one fails if there has been another. */
bool cache_lock_enter(int lock, struct buffer *visit);
void cache_lock_leave(int lock);

#endif
