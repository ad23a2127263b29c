/* What the bwrap backend promises, in words. */
#ifndef SANDBOX_BACKENDS_BWRAP_DESCRIPTION_H
#define SANDBOX_BACKENDS_BWRAP_DESCRIPTION_H

#include "sandbox/backends/backend.h"

/* These are the backend's `capabilities`, `advice` and `describe`. */
extern const char *const bwrap_capabilities[CAPABILITY_COUNT];
extern const char bwrap_advice[];
void bwrap_describe(const struct policy *policy, const struct host *host,
                    struct strings *guarantees, struct strings *limits);
/* This is the backend's `show`. */
bool bwrap_show(const struct launch *launch, struct strings *argv, struct error *error);

#endif
