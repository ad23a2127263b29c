#include "tui/keep/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/peer.h"
#include "base/sha256.h"
#include "base/text.h"
#include "sandbox/traits.h"

bool place_check_policy(const struct policy *policy, struct error *error)
{
    const struct traits traits = traits_of(policy);
    if (policy->mode == SANDBOX_OFF)
        return error_set(error, "--keep always confines");
    if (text_equal(traits.backend, "bwrap") || text_equal(traits.backend, "landlock"))
        return true;
    const char *reason = "dgc cannot tell there whether a caller is itself confined";
    if (traits.is_advisory)
        reason = "it hides nothing, so a command could reach the keeper";
    else if (traits.guest_project)
        reason = "its guest is made and removed with each launch";
    return error_set(error,
                     "the %s backend cannot keep a boundary: %s.\nFix: use dgc run without --keep, "
                     "or type /sandbox backend bwrap in the shell.",
                     traits.backend, reason);
}

char *place_folder(const struct host *host)
{
    return path_join(host->state, "keep");
}

/* Machines and containers may share a home, and each needs a keeper that sees its own files. */
char *place_socket_name(const struct host *host)
{
    struct utsname system = {0};
    uname(&system);
    AUTO_FREE char *subject = xformat("%s %llu %s", system.nodename,
                                      (unsigned long long)peer_mounts(getpid()), host->project);
    AUTO_FREE char *digest = sha256_hex(subject, strlen(subject));
    return xformat("%.24s" KEEP_SOCKET_SUFFIX, digest);
}

/* A link there could lead out of dgc's state, to a place that a boundary shows. */
static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int place_open(const struct host *host, struct error *error)
{
    AUTO_FREE char *path = place_folder(host);
    AUTO_CLOSE int folder = open_folder(path);
    if (folder < 0 && errno == ENOENT && directory_make_private(path, NULL))
        folder = open_folder(path);
    struct stat status;
    if (folder < 0 || fstat(folder, &status) != 0)
        error_system(error, "--keep needs a folder of your own, not a link, at %s", path);
    else if (status.st_uid != geteuid())
        error_set(error, "%s belongs to another user. Remove it, or set DGC_HOME", path);
    else if ((status.st_mode & 0777) != 0700 && fchmod(folder, 0700) != 0)
        error_system(error, "cannot close %s to other users", path);
    else
        return take_fd(&folder);
    return -1;
}

/* An address holds about 100 bytes, so it goes by the open folder, however long its path is. */
static int open_socket(int folder, const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path, sizeof(address->sun_path), "/proc/self/fd/%d/%s", folder, name);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
}

int place_connect(int folder, const char *name)
{
    struct sockaddr_un address;
    struct peer peer;
    AUTO_CLOSE int fd = open_socket(folder, name, &address);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0 ||
        !peer_find(fd, &peer))
        return -1;
    errno = EPERM;
    return peer.user == geteuid() ? take_fd(&fd) : -1;
}

int place_listen(int folder, const char *name)
{
    struct sockaddr_un address;
    AUTO_CLOSE int fd = open_socket(folder, name, &address);
    directory_remove_tree(folder, name);
    bool listens = fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
                   fchmodat(folder, name, 0600, 0) == 0 && listen(fd, SOMAXCONN) == 0;
    return listens ? take_fd(&fd) : -1;
}
