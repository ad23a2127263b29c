/* What no plan may give a command unasked. The planner avoids these, and the check refuses them. */
#ifndef SANDBOX_PLAN_SENSITIVE_H
#define SANDBOX_PLAN_SENSITIVE_H

#include "sandbox/host.h"

/* The paths start at the home, and a zeroed row ends the table. */
extern const struct credential_store {
    const char *path;
    const char *content;
} credential_stores[];

/* Returns true for a variable, in any letter case, that makes programs load code as they start. */
bool sensitive_variable(const char *name);
/* Adds the real path of each known credential store that exists. */
void sensitive_list_stores(const struct host *host, struct strings *stores);

#endif
