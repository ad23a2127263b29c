/* The functions of os.h that tell of changes to files. */
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"

static const struct {
    enum os_change change;
    uint32_t events;
} meanings[] = {
    {OS_ENTRIES, IN_CREATE | IN_DELETE | IN_MOVE},
    {OS_ATTRIBUTES, IN_ATTRIB},
    {OS_WRITTEN, IN_MODIFY},
    {OS_SAVED, IN_CLOSE_WRITE},
    {OS_OPENED, IN_OPEN},
};

int os_changes_open(void)
{
    return inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

int os_changes_add(int changes, const char *path, unsigned kinds)
{
    uint32_t events = IN_MASK_ADD | IN_DONT_FOLLOW | (kinds & OS_ENTRIES ? IN_ONLYDIR : 0);
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        events |= kinds & meanings[i].change ? meanings[i].events : 0;
    return inotify_add_watch(changes, path, events);
}

void os_changes_remove(int changes, int watch)
{
    inotify_rm_watch(changes, watch);
}

static void report(const struct inotify_event *event, os_change_callback *callback, void *data)
{
    const char *name = event->len ? event->name : NULL;
    if (event->mask & (IN_Q_OVERFLOW | IN_IGNORED | IN_UNMOUNT))
        callback(data, event->wd, OS_ATTRIBUTES, NULL);
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        bool is_subdirectory = meanings[i].change == OS_ENTRIES && (event->mask & IN_ISDIR);
        if (event->mask & meanings[i].events)
            callback(data, event->wd, is_subdirectory ? OS_SUBDIRECTORIES : meanings[i].change,
                     name);
    }
}

/* It takes only what is there now, since a busy command could keep the queue from emptying. */
void os_changes_read(int changes, os_change_callback *callback, void *data)
{
    int size = 0;
    if (ioctl(changes, FIONREAD, &size) == 0 && !size)
        return;
    AUTO_FREE char *events = xrealloc(NULL, (size_t)size + 1, 1);
    ssize_t length = size ? read(changes, events, (size_t)size) : -1;
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const void *)(events + at);
        report(event, callback, data);
        at += (ssize_t)(sizeof(*event) + event->len);
    }
    if (length != size)
        callback(data, -1, OS_ATTRIBUTES, NULL);
}

size_t os_changes_limit(void)
{
    AUTO_FREE char *text = file_read_trimmed("/proc/sys/fs/inotify/max_user_watches");
    return text ? strtoul(text, NULL, 10) : 0;
}

enum os_reports os_changes_reported(const char *path)
{
    struct statfs status;
    if (statfs(path, &status) != 0)
        return OS_REPORTS_NOTHING;
    switch ((uint32_t)status.f_type) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case SQUASHFS_MAGIC:
        return OS_REPORTS_ALL;
    case OVERLAYFS_SUPER_MAGIC:
        return OS_REPORTS_CALLS;
    default:
        return OS_REPORTS_NOTHING;
    }
}

int os_mount_changes_open(void)
{
    return open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
}

bool os_folds_case(const char *directory)
{
    AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int flags = 0;
    if (fd < 0)
        return true;
    return ioctl(fd, FS_IOC_GETFLAGS, &flags) == 0 && (flags & FS_CASEFOLD_FL);
}

/*
 * The kernel gives a read lease only on a file without writers, and only to its owner. A writer who
 * comes before the close waits for that, and brings a signal, for which an ignored one is chosen.
 */
bool os_may_have_writer(int fd, const char *path)
{
    if (fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0)
        return false;
    return errno != EACCES || access(path, W_OK) == 0;
}

char *os_path_of(int directory)
{
    AUTO_FREE char *link = xformat("/proc/self/fd/%d", directory);
    return file_link_target(AT_FDCWD, link);
}
