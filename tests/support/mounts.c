#include "tests/support/mounts.h"

#include "tests/support/scene.h"

#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

static bool write_own(const char *file, const char *text)
{
    AUTO_CLOSE int fd = open(fmt("/proc/self/%s", file), O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, text, strlen(text));
}

/* For the rest of this program. */
bool make_mounts_private(void)
{
    const char *user = fmt("%u %u 1", geteuid(), geteuid());
    const char *group = fmt("%u %u 1", getegid(), getegid());
    bool apart = unshare(CLONE_NEWNS) == 0 ||
                 (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_own("setgroups", "deny") &&
                  write_own("uid_map", user) && write_own("gid_map", group));
    return apart && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}
#endif
