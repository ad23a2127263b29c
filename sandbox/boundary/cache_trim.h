/* Brings a kept cache and the kept tools back within the size limit that they share. */
#ifndef SANDBOX_BOUNDARY_CACHE_TRIM_H
#define SANDBOX_BOUNDARY_CACHE_TRIM_H

#include <stdint.h>

#include "sandbox/host.h"

/*
 * Removes the entries at the top of both that have been unchanged for longest, but nothing
 * that has changed since `safe_since`. Adds sentences on what went, and on what is still too much,
 * to `report`. Returns false if a launch came between, and work is left. It blocks.
 */
bool cache_trim(const struct host *host, uint64_t limit, time_t safe_since, struct strings *report);

#endif
