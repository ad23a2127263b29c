/* What dgc does in a boundary's own network, with the help of its supervisor. */
#ifndef SANDBOX_NETWORK_INSIDE_H
#define SANDBOX_NETWORK_INSIDE_H

#include "sandbox/boundary/boundary.h"

/* Returns a new TCP socket of that address family, which the caller closes, or -1. */
int inside_socket(const struct boundary *boundary, int family);
/* Returns a new UDP socket for IPv4, which the caller closes, or -1. */
int inside_datagram_socket(const struct boundary *boundary);
/* Has later commands' connections led to the proxy. Returns false where the system cannot. */
bool inside_redirect(struct boundary *boundary);
/* Adds the IP:PORT at which each TCP server in the boundary is reached, 64 at most. */
void inside_list_servers(const struct boundary *boundary, struct strings *places);

#endif
