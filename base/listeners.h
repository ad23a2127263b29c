/* The TCP servers in Linux's tables of sockets. Finding them makes no connection. */
#ifndef BASE_LISTENERS_H
#define BASE_LISTENERS_H

#include "base/strings.h"

/*
 * Adds the IP:PORT of each server in `folder`, which is a /proc/net below `root`, until `places`
 * has at least `limit`. A server on every address is given with those of the loopback. `root` is
 * borrowed, and may be AT_FDCWD.
 */
void listeners_list(int root, const char *folder, size_t limit, struct strings *places);
/*
 * Returns false only if the other end of `client`, an accepted IPv4 connection, is a socket of this
 * user's, or if the system has no such tables.
 */
bool listeners_client_is_stranger(int client);

#endif
