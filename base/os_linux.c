#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

char *os_own_path(void)
{
    return file_link_target(AT_FDCWD, "/proc/self/exe");
}

int os_open_handle(int directory, const char *name, int extra_flags)
{
    file_note_read(directory, name, READ_ENTRY);
    int fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC | extra_flags);
    if (fd < 0)
        file_note_failure();
    return fd;
}

int os_open_direct(int directory, const char *path, int extra_flags)
{
    const struct open_how how = {.flags = (unsigned)(O_PATH | O_CLOEXEC | extra_flags),
                                 .resolve = RESOLVE_NO_SYMLINKS};
    file_note_read(directory, path, READ_ENTRY);
    int fd = (int)syscall(SYS_openat2, directory, path, &how, sizeof(how));
    /* Older container filters refuse what they do not know. */
    if (fd < 0 && errno == EPERM)
        errno = ENOSYS;
    return fd;
}

bool os_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC) == 0;
}

bool os_socket_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}

ssize_t os_splice(int from, int to, size_t length)
{
    return splice(from, NULL, to, NULL, length, SPLICE_F_NONBLOCK);
}

bool os_sync_file_system(int fd)
{
    return syncfs(fd) == 0;
}

void os_widen_pipe(int fd, size_t size)
{
    fcntl(fd, F_SETPIPE_SZ, (int)size);
}

void os_close_from(int lowest)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, lowest, ~0U, 0) == 0)
        return;
#endif
    /* `opendir` would allocate, which the child of OS_FORK_TO_EXEC must not. */
    AUTO_CLOSE int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long fd = sysconf(_SC_OPEN_MAX); listing < 0 && fd >= lowest; fd--)
        close((int)fd);
    struct dirent64 entry;
    while (syscall(SYS_getdents64, listing, &entry, sizeof(entry)) > 0) {
        long fd = strtol(entry.d_name, NULL, 10);
        if (fd >= lowest && fd != listing)
            close((int)fd);
        /* The call may have read several entries, of which only the first was used. */
        lseek(listing, entry.d_off, SEEK_SET);
    }
}

bool os_open_terminal(int root, int ends[2])
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    AUTO_CLOSE int master = openat(root, "dev/ptmx", flags);
    if (master < 0 || unlockpt(master) != 0)
        return false;
    ends[1] = ioctl(master, TIOCGPTPEER, flags);
    if (ends[1] < 0)
        return false;
    ends[0] = take_fd(&master);
    return true;
}

bool os_forbid_inspection(void)
{
    return prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L) == 0;
}

void os_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L);
}

void os_outlive_parent(void)
{
    prctl(PR_SET_PDEATHSIG, 0L, 0L, 0L, 0L);
}

bool os_adopt_orphans(void)
{
    return prctl(PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L) == 0;
}

pid_t os_parent_of(pid_t process, char **name)
{
    AUTO_FREE char *path = xformat("/proc/%ld/stat", (long)process);
    AUTO_FREE char *status = file_read_trimmed(path);
    /* The file reads "pid (name) state parent ...", and the name may hold anything. */
    const char *name_end = status ? strrchr(status, ')') : NULL;
    if (!name_end || strlen(name_end) <= 4)
        return -1;
    const char *name_start = strchr(status, '(') + 1;
    if (name)
        *name = xstrndup(name_start, (size_t)(name_end - name_start));
    return (pid_t)strtol(name_end + 4, NULL, 10);
}

void os_signal_children(int signal_number)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    const struct dirent *entry = NULL;
    while ((entry = readdir(processes))) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0 && os_parent_of((pid_t)pid, NULL) == getpid())
            kill((pid_t)pid, signal_number);
    }
    closedir(processes);
}

bool os_has_orphans(void)
{
    return false;
}

struct timespec os_modified(const struct stat *status)
{
    return status->st_mtim;
}

struct timespec os_changed(const struct stat *status)
{
    return status->st_ctim;
}
