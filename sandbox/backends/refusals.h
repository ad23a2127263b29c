/* Why a backend runs nothing: a setting that it cannot enforce, or a launch that failed. */
#ifndef SANDBOX_BACKENDS_REFUSALS_H
#define SANDBOX_BACKENDS_REFUSALS_H

#include "sandbox/backends/backend.h"

/* Returns true when the policy's backend refuses that setting, so it is no use suggesting it. */
bool backend_refuses(const struct policy *policy, const char *key);
/* Fails, naming the key, when the policy has a setting in force that the backend refuses. */
bool backend_check(const struct backend *backend, const struct policy *policy, struct error *error);
/* Turns the log of a failed launch into its cause. */
void backend_explain(const struct backend *backend, const char *log, struct error *error);

#endif
