/* The project's own ~/.cache, which outlasts a launch (sandbox_cache). */
#ifndef SANDBOX_PLANNING_KEPT_CACHE_H
#define SANDBOX_PLANNING_KEPT_CACHE_H

#include "sandbox/plan/plan.h"

/* The store that has each project's cache. */
#define KEPT_CACHES "cache"

enum {
    KEPT_CACHE_LIMIT_GIB = 5,
    /* What has changed within so many days is never removed, since it may be an only copy. */
    KEPT_CACHE_SAFE_DAYS = 14,
};

/* Returns true when the settings give the cache to commands under a backend with that layout. */
bool kept_cache_is_wanted(const struct policy *policy, enum layout layout);
/* Fails, with the cause, where the cache neither exists nor could be made. It makes nothing. */
bool kept_cache_is_possible(const struct host *host, struct error *error);
/* Adds the cache to a plan that has its other paths. Where it cannot be kept, that is a failure
 * only if the user asked for it. */
bool kept_cache_add(struct plan *plan, struct error *error);
/* Also mounts `kept` at the private place that `variable` names, if the user passes that on. */
void kept_cache_add_named(struct plan *plan, const char *variable, const char *kept);

#endif
