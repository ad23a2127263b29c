/* Who is at the other end of a Unix socket, and what confines this process. */
#ifndef BASE_PEER_H
#define BASE_PEER_H

#include <stdbool.h>
#include <sys/types.h>

struct peer {
    uid_t user;
    /* The process that connected, or that last called `listen`. It is 0 if it cannot be seen. */
    pid_t process;
};

/* Returns false with errno. */
bool peer_find(int socket, struct peer *peer);
/* Returns a number that is the same for processes that see the same mounts, or 0 if `process`
 * cannot be examined. */
ino_t peer_mounts(pid_t process);
/* Returns true if a filter keeps this process from typing into terminals, and it descends from a
 * program with one of the `names`, which end with NULL. */
bool peer_is_confined_below(const char *const *names);

#endif
