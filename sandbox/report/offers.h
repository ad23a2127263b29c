/*
 * Decides whether a grant may be offered with one key. A command chooses what its output names, and
 * so what would be offered. Whatever fails here can still be granted by typing it.
 */
#ifndef SANDBOX_REPORT_OFFERS_H
#define SANDBOX_REPORT_OFFERS_H

#include "sandbox/grant.h"
#include "sandbox/plan/plan.h"

/* Returns true when the grant would pass the check and lift the obstacle, and seems to give neither
 * a credential nor a file that the user's programs run. */
bool offers_accept(const struct plan *plan, const struct grant *grant);
/* Returns true when the name or the value of the host's variable looks like a credential. */
bool offers_variable_is_secret(const struct host *host, const char *name);

#endif
