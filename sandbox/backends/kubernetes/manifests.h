/* What a cluster needs for the kubernetes backend. This loads no heavy library. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_MANIFESTS_H
#define SANDBOX_BACKENDS_KUBERNETES_MANIFESTS_H

#include "sandbox/policy.h"

/*
 * Returns a SandboxTemplate and a SandboxWarmPool as YAML, for the policy's settings and its
 * network. `environment` has the AGENT_SANDBOX_ variables. The caller frees the result.
 */
char *manifests_text(const struct policy *policy, const struct strings *environment);

#endif
