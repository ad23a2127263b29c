/* Sockets in a boundary's own network, which its supervisor makes when dgc asks. */
#ifndef SANDBOX_NETWORK_INSIDE_H
#define SANDBOX_NETWORK_INSIDE_H

#include "sandbox/boundary/boundary.h"

/* Returns a new TCP socket of that address family, which the caller closes, or -1. */
int inside_socket(const struct boundary *boundary, int family);

#endif
