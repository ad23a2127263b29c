#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"

void child_reset_signals(void)
{
    const struct sigaction standard = {.sa_handler = SIG_DFL};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &standard, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool place_descriptors(int *fds, size_t count)
{
    /* All move out of the way first, since one may sit where another belongs. */
    int null = open("/dev/null", O_RDWR);
    for (size_t i = 0; i < count; i++)
        fds[i] = fcntl(fds[i] < 0 ? null : fds[i], F_DUPFD, (int)count);
    for (size_t i = 0; i < count; i++) {
        if (dup2(fds[i], (int)i) < 0)
            return false;
    }
    os_close_from((int)count);
    return true;
}

/* Returns only without a program. With one, it may share dgc's memory and must not allocate. */
static void become_child(const struct child *child, int *fds, size_t count)
{
    static char *const no_variables[] = {NULL};
    if ((!child->keeps_terminal && setsid() < 0) || !place_descriptors(fds, count))
        _exit(127);
    child_reset_signals();
    if (!child->argv)
        return;
    const int report = (int)child->fd_count;
    fcntl(report, F_SETFD, FD_CLOEXEC);
    if (!child->prepare || child->prepare())
        execve(child->argv[0], child->argv, child->environment ? child->environment : no_variables);
    int cause = errno;
    fd_write_all(report, &cause, sizeof(cause));
    _exit(127);
}

static pid_t fork_with(const struct child *child, int report, struct error *error)
{
    AUTO_FREE int *fds = xcalloc(child->fd_count + 1, sizeof(int));
    memcpy(fds, child->fds, child->fd_count * sizeof(int));
    fds[child->fd_count] = report;
    /* Until the child has reset them, dgc's handlers must not run in it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t pid = child->argv ? OS_FORK_TO_EXEC() : fork();
    if (pid == 0) {
        become_child(child, fds, child->fd_count + (report >= 0));
        file_observe_reads(NULL, NULL);
        return 0;
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (pid < 0)
        error_system(error, "cannot start a process");
    sigprocmask(SIG_SETMASK, &before, NULL);
    return pid;
}

pid_t child_fork(const int *fds, size_t fd_count, struct error *error)
{
    return fork_with(&(struct child){.fds = fds, .fd_count = fd_count}, -1, error);
}

pid_t child_start(const struct child *child, struct error *error)
{
    int ends[2];
    if (!os_pipe(ends)) {
        error_system(error, "cannot start %s", child->argv[0]);
        return -1;
    }
    AUTO_CLOSE int report = ends[0];
    pid_t pid = fork_with(child, ends[1], error);
    close(ends[1]);
    int cause = 0;
    if (pid < 0 || !fd_read_all(report, &cause, sizeof(cause)))
        return pid;
    child_wait(pid);
    errno = cause;
    error_system(error, "cannot start %s", child->argv[0]);
    return -1;
}

int child_wait(pid_t pid)
{
    int status = -1;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
