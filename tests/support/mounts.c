#include "tests/support/mounts.h"

#include "tests/support/scene.h"

#ifdef __linux__
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

static bool write_own(const char *file, const char *text)
{
    AUTO_CLOSE int fd = open(fmt("/proc/self/%s", file), O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, text, strlen(text));
}

static bool enter_own(int kind)
{
    const char *user = fmt("%u %u 1", geteuid(), geteuid());
    const char *group = fmt("%u %u 1", getegid(), getegid());
    return unshare(kind) == 0 ||
           (unshare(CLONE_NEWUSER | kind) == 0 && write_own("setgroups", "deny") &&
            write_own("uid_map", user) && write_own("gid_map", group));
}

/* For the rest of this program. */
bool make_mounts_private(void)
{
    return enter_own(CLONE_NEWNS) && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

bool make_network_private(void)
{
    if (!enter_own(CLONE_NEWNET))
        return false;
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM, 0);
    return ioctl(fd, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP}) == 0;
}
#else
bool make_network_private(void)
{
    return false;
}
#endif
