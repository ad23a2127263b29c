#include "sandbox/supervisor/reaper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "sandbox/supervisor/protocol.h"
#include "sandbox/supervisor/waiting.h"

struct reaper {
    int channel;
    const struct command_request *request;
    int terminal;
    /*
     * The main process, which leads the command's group. It is 0 after its end, as ids are reused.
     */
    pid_t main;
};

static void report(const struct reaper *reaper, enum message_type type, int value)
{
    message_send(reaper->channel, (struct message){(int32_t)type, value}, NULL, 0);
}

/* The reaper leads the session, so that the command's group is not orphaned and Ctrl-Z stops it. */
static bool open_session(struct reaper *reaper)
{
    if (getsid(0) != getpid() && (setsid() < 0 || !os_adopt_orphans()))
        return false;
    for (int fd = STDIN_FILENO;
         reaper->request->terminal_use != TERMINAL_NONE && fd <= STDERR_FILENO; fd++) {
        if (isatty(fd)) {
            reaper->terminal = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
            return ioctl(fd, TIOCSCTTY, 0) == 0;
        }
    }
    return true;
}

static bool enter_limits(const struct command_request *request)
{
    for (size_t i = 0; i < request->cgroup_count; i++) {
        if (!fd_write_all(request->cgroups[i], "0", 1))
            return false;
    }
    const struct rlimit most = {(rlim_t)request->process_limit, (rlim_t)request->process_limit};
    /* EPERM means that a lower limit holds already. */
    return !request->process_limit || setrlimit(RLIMIT_NPROC, &most) == 0 || errno == EPERM;
}

static _Noreturn void become_command(const struct reaper *reaper)
{
    if (!enter_limits(reaper->request)) {
        report(reaper, REPORT_CANNOT_START, errno);
        _exit(127);
    }
    setpgid(0, 0);
    if (reaper->request->terminal_use == TERMINAL_FOREGROUND)
        tcsetpgrp(reaper->terminal, getpid());
    if (chdir(reaper->request->directory) != 0) {
        report(reaper, REPORT_BAD_DIRECTORY, errno);
        _exit(127);
    }
    /* The supervisor started with no signal ignored, and its one handler ends with the exec. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    environ = (char **)strings_vector(&reaper->request->variables);
    execvp(reaper->request->arguments.items[0], reaper->request->arguments.items);
    report(reaper, REPORT_CANNOT_EXECUTE, errno);
    _exit(127);
}

static bool start_command(struct reaper *reaper)
{
    if (!open_session(reaper))
        return false;
    char **const own_variables = environ;
    pid_t pid = OS_FORK_TO_EXEC(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0)
        become_command(reaper); // NOLINT(clang-analyzer-unix.Vfork)
    environ = own_variables;
    if (pid < 0)
        return false;
    reaper->main = pid;
    setpgid(pid, pid);
    /* Readers of the command's output must see its end when the command closes it. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    return true;
}

/* Reaps children and reports on the main process. Returns false when no descendant is left. */
static bool collect_children(struct reaper *reaper)
{
    bool main_ended = false;
    int outcome = 0;
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
        if (pid == reaper->main && WIFSTOPPED(status)) {
            report(reaper, REPORT_STOPPED, WSTOPSIG(status));
        } else if (pid == reaper->main) {
            main_ended = true;
            outcome = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
            reaper->main = 0;
        }
    }
    bool alone = pid < 0 && !os_has_orphans();
    if (alone)
        report(reaper, REPORT_ALONE, 0);
    if (main_ended)
        report(reaper, REPORT_EXITED, outcome);
    return !alone;
}

static void signal_group(const struct reaper *reaper, int signal_number)
{
    /* A shell with job control moves itself to a group of its own choosing. */
    if (reaper->main && kill(-reaper->main, signal_number) != 0)
        kill(reaper->main, signal_number);
}

/* Reads and carries out one order. Returns false when the command is to be killed. */
static bool obey(struct reaper *reaper)
{
    struct message order;
    if (!fd_read_all(reaper->channel, &order, sizeof(order)))
        return false;
    switch (order.type) {
    case ORDER_SIGNAL_MAIN:
        if (reaper->main)
            kill(reaper->main, order.value);
        return true;
    case ORDER_SIGNAL_GROUP:
        signal_group(reaper, order.value);
        return true;
    case ORDER_RESUME:
        if (reaper->main && reaper->terminal >= 0)
            tcsetpgrp(reaper->terminal, order.value ? reaper->main : getpid());
        signal_group(reaper, SIGCONT);
        return true;
    case ORDER_TERMINATE:
        signal_group(reaper, SIGTERM);
        signal_group(reaper, SIGCONT);
        os_signal_children(SIGTERM);
        return true;
    default:
        return false;
    }
}

void reaper_run(void *data, const struct command_request *request, int channel)
{
    (void)data;
    struct reaper reaper = {channel, request, .terminal = -1};
    if (!start_command(&reaper)) {
        message_report_no_start(channel, errno);
        return;
    }
    while (collect_children(&reaper)) {
        if (waiting_sleep(channel) && !obey(&reaper)) {
            signal_group(&reaper, SIGKILL);
            waiting_kill_descendants();
        }
    }
}
