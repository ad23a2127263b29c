#include "sandbox/supervisor/waiting.h"

#include <signal.h>
#include <stddef.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <time.h>

#include "base/os.h"

static void interrupt_sleep(int signal_number)
{
    (void)signal_number;
}

void waiting_prepare(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const struct sigaction action = {.sa_handler = interrupt_sleep};
    sigaction(SIGCHLD, &action, NULL);
}

bool waiting_sleep(int fd)
{
    sigset_t all_but_children;
    sigfillset(&all_but_children);
    sigdelset(&all_but_children, SIGCHLD);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(fd, &readable);
    /* The end of an orphan that could not be adopted brings no signal. */
    const struct timespec interval = {.tv_nsec = 200000000};
    return pselect(fd + 1, &readable, NULL, NULL, os_has_orphans() ? &interval : NULL,
                   &all_but_children) > 0;
}

void waiting_kill_descendants(void)
{
    /* Each round's orphans become children for the next. */
    for (;;) {
        pid_t reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped < 0 && !os_has_orphans())
            return;
        if (reaped <= 0) {
            os_signal_children(SIGKILL);
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        }
    }
}

void waiting_let_children_end(void)
{
    for (int round = 0; round < 100 && waitpid(-1, NULL, WNOHANG) >= 0; round++)
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
}
