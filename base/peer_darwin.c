/* No boundary is kept on macOS, so every answer here is the one that refuses. */
#include "base/peer.h"

#include <errno.h>

bool peer_find(int socket, struct peer *peer)
{
    (void)socket;
    (void)peer;
    errno = ENOSYS;
    return false;
}

ino_t peer_mounts(pid_t process)
{
    (void)process;
    return 0;
}

bool peer_is_confined_below(const char *const *names)
{
    (void)names;
    return false;
}
