#include "base/peer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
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
    for (long process = getppid(); process > 0;) {
        AUTO_FREE char *path = xformat("/proc/%ld/stat", process);
        AUTO_FREE char *status = file_read_trimmed(path);
        /* The file reads "pid (name) state parent ...", and the name may hold anything. */
        const char *name_end = status ? strrchr(status, ')') : NULL;
        if (!name_end || strlen(name_end) <= 4)
            return false;
        const char *name_start = strchr(status, '(') + 1;
        AUTO_FREE char *name = xstrndup(name_start, (size_t)(name_end - name_start));
        if (text_in(name, names))
            return true;
        process = strtol(name_end + 4, NULL, 10);
    }
    return false;
}
