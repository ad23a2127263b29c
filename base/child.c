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

static bool place_descriptors(const int *fds, size_t count)
{
    /* All move out of the way first, since one may sit where another belongs. */
    AUTO_FREE int *moved = xcalloc(count, sizeof(int));
    int null = open("/dev/null", O_RDWR);
    for (size_t i = 0; i < count; i++) {
        moved[i] = fcntl(fds[i] < 0 ? null : fds[i], F_DUPFD, (int)count);
        if (moved[i] < 0)
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (dup2(moved[i], (int)i) < 0)
            return false;
    }
    os_close_from((int)count);
    return true;
}

static pid_t fork_with(const int *fds, size_t fd_count, bool keeps_terminal, struct error *error)
{
    /* Until the child has reset them, dgc's handlers must not run in it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t pid = fork();
    if (pid == 0) {
        file_observe_reads(NULL, NULL);
        if ((!keeps_terminal && setsid() < 0) || !place_descriptors(fds, fd_count))
            _exit(127);
        child_reset_signals();
        return 0;
    }
    if (pid < 0)
        error_system(error, "cannot start a process");
    sigprocmask(SIG_SETMASK, &before, NULL);
    return pid;
}

pid_t child_fork(const int *fds, size_t fd_count, struct error *error)
{
    return fork_with(fds, fd_count, false, error);
}

static _Noreturn void execute(const struct child *child, int report)
{
    static char *const no_variables[] = {NULL};
    fcntl(report, F_SETFD, FD_CLOEXEC);
    if (!child->prepare || child->prepare())
        execve(child->argv[0], child->argv, child->environment ? child->environment : no_variables);
    int cause = errno;
    fd_write_all(report, &cause, sizeof(cause));
    _exit(127);
}

pid_t child_start(const struct child *child, struct error *error)
{
    int ends[2];
    if (!os_pipe(ends)) {
        error_system(error, "cannot start %s", child->argv[0]);
        return -1;
    }
    AUTO_CLOSE int report = ends[0];
    AUTO_FREE int *fds = xcalloc(child->fd_count + 1, sizeof(int));
    memcpy(fds, child->fds, child->fd_count * sizeof(int));
    fds[child->fd_count] = ends[1];
    pid_t pid = fork_with(fds, child->fd_count + 1, child->keeps_terminal, error);
    if (pid == 0)
        execute(child, (int)child->fd_count);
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
