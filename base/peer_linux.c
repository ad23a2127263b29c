#include "base/peer.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os.h"
#include "base/text.h"

bool peer_find(int socket, struct peer *peer)
{
    struct ucred credentials;
    socklen_t size = sizeof(credentials);
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0)
        return false;
    *peer = (struct peer){credentials.uid, credentials.pid};
    return true;
}

ino_t peer_mounts(pid_t process)
{
    AUTO_FREE char *path = xformat("/proc/%ld/ns/mnt", (long)process);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

bool peer_is_confined_below(const char *const *names)
{
    /* With no filter the answer is EBADF, since there is no such descriptor. */
    if (ioctl(-1, TIOCSTI, "") == 0 || errno != EPERM)
        return false;
    for (pid_t process = getppid(); process > 0;) {
        AUTO_FREE char *name = NULL;
        process = os_parent_of(process, &name);
        if (name && text_in(name, names))
            return true;
    }
    return false;
}
