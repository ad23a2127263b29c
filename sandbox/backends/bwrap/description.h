/* What the bwrap backend promises, in words. */
#ifndef SANDBOX_BACKENDS_BWRAP_DESCRIPTION_H
#define SANDBOX_BACKENDS_BWRAP_DESCRIPTION_H

#include "sandbox/host.h"
#include "sandbox/policy.h"

/* This is the backend's `describe`. */
void bwrap_describe(const struct policy *policy, const struct host *host,
                    struct strings *guarantees, struct strings *limits);

#endif
