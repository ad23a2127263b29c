/* The variables that lead programs to dgc's proxy. */
#ifndef SANDBOX_NETWORK_PROXY_VARIABLES_H
#define SANDBOX_NETWORK_PROXY_VARIABLES_H

#include "sandbox/policy.h"

/* Sets them in `variables`, for a proxy at `port` of 127.0.0.1. */
void proxy_variables_set(struct strings *variables, const struct policy *policy, int port);

#endif
