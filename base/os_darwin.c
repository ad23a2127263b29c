/* base/os.h for macOS 11 and later. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libproc.h>
#include <mach-o/dyld.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/os.h"

char *os_own_path(void)
{
    uint32_t size = 0;
    _NSGetExecutablePath(NULL, &size);
    AUTO_FREE char *path = xcalloc(size + 1, 1);
    return _NSGetExecutablePath(path, &size) == 0 ? realpath(path, NULL) : NULL;
}

/* macOS has no O_PATH, so this needs the right to read. */
int os_open_handle(int directory, const char *name, int extra_flags)
{
    int links = extra_flags & O_DIRECTORY ? O_NOFOLLOW : O_SYMLINK;
    return openat(directory, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC | links | extra_flags);
}

int os_open_direct(int directory, const char *path, int extra_flags)
{
    return openat(directory, path,
                  O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW_ANY | extra_flags);
}

/* Setting the flag late is safe, since dgc has no thread that could fork in between. */
static bool close_on_exec(const int ends[2])
{
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

bool os_pipe(int ends[2])
{
    return pipe(ends) == 0 && close_on_exec(ends);
}

bool os_socket_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && close_on_exec(ends);
}

ssize_t os_splice(int from, int to, size_t length)
{
    (void)from;
    (void)to;
    (void)length;
    errno = ENOSYS;
    return -1;
}

bool os_sync_file_system(int fd)
{
    int failure = fsync_volume_np(fd, SYNC_VOLUME_WAIT);
    if (failure > 0)
        errno = failure;
    return failure == 0;
}

void os_widen_pipe(int fd, size_t size)
{
    (void)fd;
    (void)size;
}

void os_close_from(int lowest)
{
    DIR *open_fds = opendir("/dev/fd");
    if (!open_fds) {
        for (int fd = getdtablesize(); fd >= lowest; fd--)
            close(fd);
        return;
    }
    const struct dirent *entry = NULL;
    while ((entry = readdir(open_fds))) {
        long fd = strtol(entry->d_name, NULL, 10);
        if (fd >= lowest && fd != dirfd(open_fds))
            close((int)fd);
    }
    closedir(open_fds);
}

bool os_open_terminal(int root, int ends[2])
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    AUTO_CLOSE int master = openat(root, "dev/ptmx", flags);
    const char *name =
        master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0 ? ptsname(master) : NULL;
    ends[1] = name ? open(name, flags) : -1;
    if (ends[1] < 0)
        return false;
    ends[0] = take_fd(&master);
    return true;
}

/* The Seatbelt profile already refuses access to another process's task port. */
bool os_forbid_inspection(void)
{
    return true;
}

/* macOS has no such request. A worker ends when its work does, or when it writes its answer. */
void os_die_with_parent(void)
{
}

void os_outlive_parent(void)
{
}

bool os_adopt_orphans(void)
{
    return true;
}

/* Signals the children and the session, and returns their number. Signal 0 only counts. */
static size_t signal_descendants(int signal_number)
{
    enum {
        ROOM_TO_GROW = 64
    };
    int room = proc_listallpids(NULL, 0) + ROOM_TO_GROW;
    AUTO_FREE pid_t *pids = xcalloc((size_t)room, sizeof(pid_t));
    int count = proc_listallpids(pids, room * (int)sizeof(pid_t));
    size_t found = 0;
    for (int i = 0; i < count; i++) {
        struct proc_bsdshortinfo info;
        if (pids[i] <= 0 || pids[i] == getpid() ||
            proc_pidinfo(pids[i], PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof(info)) != sizeof(info))
            continue;
        if ((pid_t)info.pbsi_ppid == getpid() || getsid(pids[i]) == getpid())
            found += kill(pids[i], signal_number) == 0;
    }
    return found;
}

void os_signal_children(int signal_number)
{
    signal_descendants(signal_number);
}

bool os_has_orphans(void)
{
    return signal_descendants(0) > 0;
}

char *os_describe_sleepers(pid_t root)
{
    (void)root;
    return NULL;
}

struct timespec os_modified(const struct stat *status)
{
    return status->st_mtimespec;
}

struct timespec os_changed(const struct stat *status)
{
    return status->st_ctimespec;
}
