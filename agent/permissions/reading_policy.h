/* The policy for commands that only read: read-only, offline, and without what Read rules keep. */
#ifndef AGENT_PERMISSIONS_READING_POLICY_H
#define AGENT_PERMISSIONS_READING_POLICY_H

#include "config/rules.h"
#include "sandbox/host.h"

/* Narrows `policy`, which is that of other commands. Fails for a rule that no boundary can keep. */
bool reading_policy_narrow(struct policy *policy, const struct rules *rules,
                           const struct host *host, struct error *error);

#endif
