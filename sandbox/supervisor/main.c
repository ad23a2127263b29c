/* The first process of a boundary. It starts already confined, and forks a reaper per command. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "sandbox/protocol.h"
#include "sandbox/supervisor/reaper.h"
#include "sandbox/supervisor/waiting.h"

static bool say_hello(void)
{
    AUTO_CLOSE int root = os_open_handle(AT_FDCWD, "/", O_DIRECTORY);
    AUTO_CLOSE int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    const int fds[] = {root, mounts};
    return root >= 0 && os_forbid_inspection() && os_adopt_orphans() &&
           message_send(PROTOCOL_CONTROL_FD, (struct message){MESSAGE_HELLO, PROTOCOL_VERSION}, fds,
                        mounts < 0 ? 1 : 2);
}

static _Noreturn void become_reaper(const int fds[PROTOCOL_MAX_FDS])
{
    /* The channel takes the control socket's place, so no reaper or command has that. */
    for (int target = 0; target < PROTOCOL_MAX_FDS; target++) {
        if (dup2(fds[target], target) < 0)
            _exit(1);
        close(fds[target]);
    }
    fcntl(PROTOCOL_CONTROL_FD, F_SETFD, FD_CLOEXEC);
    reaper_run(PROTOCOL_CONTROL_FD);
}

static bool send_socket(int family, int answer_fd)
{
    AUTO_CLOSE int answer = answer_fd;
    AUTO_CLOSE int fd = socket(family, SOCK_STREAM, 0);
    message_send(answer, (struct message){MESSAGE_SOCKET, family}, &fd, fd < 0 ? 0 : 1);
    return true;
}

static bool serve(void)
{
    struct message message;
    int fds[PROTOCOL_MAX_FDS];
    if (!message_receive(PROTOCOL_CONTROL_FD, &message, fds))
        return false;
    if (message.type == MESSAGE_SOCKET)
        return send_socket(message.value, fds[0]);
    if (message.type != MESSAGE_SPAWN || fds[PROTOCOL_MAX_FDS - 1] < 0)
        return false;
    pid_t pid = fork();
    if (pid == 0)
        become_reaper(fds);
    if (pid < 0)
        message_report_no_start(fds[PROTOCOL_MAX_FDS - 1], errno);
    for (size_t i = 0; i < PROTOCOL_MAX_FDS; i++)
        close(fds[i]);
    return true;
}

/* A command whose reaper was killed or stopped would be beyond its timeout. */
static bool reapers_are_well(void)
{
    int status = 0;
    while (waitpid(-1, &status, WNOHANG | WUNTRACED) > 0) {
        if (!WIFEXITED(status) || WEXITSTATUS(status) != 0)
            return false;
    }
    return true;
}

int main(void)
{
    os_close_from(PROTOCOL_CONTROL_FD + 1);
    waiting_prepare();
    if (!say_hello()) {
        perror("dgc-supervisor, which only dgc can start");
        _exit(1);
    }
    while (reapers_are_well()) {
        if (waiting_sleep(PROTOCOL_CONTROL_FD) && !serve())
            break;
    }
    /* When the first process of a namespace exits, the kernel ends all the others. */
    if (getpid() != 1) {
        waiting_let_children_end();
        waiting_kill_descendants();
    }
    _exit(0);
}
