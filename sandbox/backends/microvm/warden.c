#include "sandbox/backends/microvm/warden.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "sandbox/supervisor/protocol.h"
#include "sandbox/supervisor/waiting.h"

/* Returns once every thread of the microVM has stopped, or false if it has ended. */
static bool pause_guest(void)
{
    int status = 0;
    os_signal_children(SIGSTOP);
    while (waitpid(-1, &status, WUNTRACED) > 0) {
        if (WIFSTOPPED(status))
            return true;
    }
    return false;
}

/* A request's value is the change in the count of holders, and it brings a socket for the answer.
 */
static void take_request(struct message request, int asker, int *holders)
{
    AUTO_CLOSE int answer = asker;
    *holders += request.value;
    if (*holders)
        os_signal_children(SIGCONT);
    request.value = *holders || pause_guest();
    message_send(answer, request, NULL, 0);
}

/* msb takes a microVM for alive until it has been reaped, so that is done at once. */
static void serve(int socket)
{
    int holders = 0;
    for (;;) {
        struct message request;
        int fds[PROTOCOL_MAX_FDS];
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        if (!waiting_sleep(socket))
            continue;
        if (!message_receive(socket, &request, fds))
            return;
        take_request(request, fds[0], &holders);
    }
}

static _Noreturn void become_warden(const struct fleet *fleet, int socket, const char *notice)
{
    AUTO(error) error = {0};
    pid_t driver = getppid();
    bool booted = (setsid() >= 0 && os_adopt_orphans()) ||
                  error_system(&error, "cannot become the parent of a microVM");
    booted = booted && fleet_boot(fleet, fleet->ready, PROTOCOL_CONTROL_FD, notice, &error);
    /* dgc learns of the driver's end from this socket, so no other process may hold it. */
    close(PROTOCOL_CONTROL_FD);
    if (booted && fd_write_all(socket, "", 1))
        serve(socket);
    else if (!booted)
        fprintf(stderr, "%s\n", error.message);
    waiting_kill_descendants();
    if (getppid() != driver && !fleet_close(fleet, &error))
        fprintf(stderr, "%s\n", error.message);
    _exit(0);
}

bool warden_start(struct fleet *fleet, const char *notice, struct error *error)
{
    int ends[2];
    if (!os_socket_pair(ends))
        return error_system(error, "cannot make a socket");
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        become_warden(fleet, ends[1], notice);
    }
    close(ends[1]);
    fleet->warden = ends[0];
    char booted = 0;
    return pid < 0 ? error_system(error, "cannot start a process")
                   : fd_read_all(fleet->warden, &booted, 1);
}

static bool change_holders(const struct fleet *fleet, int change)
{
    int ends[2];
    if (!fleet->pauses)
        return true;
    if (!os_socket_pair(ends))
        return false;
    AUTO_CLOSE int ours = ends[0];
    struct message answer = {0};
    bool sent = message_send(fleet->warden, (struct message){.value = change}, &ends[1], 1);
    close(ends[1]);
    return sent && fd_read_all(ours, &answer, sizeof(answer)) && answer.value;
}

bool warden_hold(const struct fleet *fleet)
{
    return change_holders(fleet, 1);
}

bool warden_let_go(const struct fleet *fleet)
{
    return change_holders(fleet, -1);
}
