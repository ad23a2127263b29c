#include "sandbox/boundary/launcher.h"

#include <poll.h>
#include <signal.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "base/program.h"
#include "base/text.h"
#include "sandbox/supervisor/protocol.h"

enum {
    OPEN_TIMEOUT_MS = 30000,
    CLOSE_TIMEOUT_MS = 2000,
    /* A driver may have a guest to remove. */
    DRIVER_CLOSE_TIMEOUT_MS = 60000,
};

static void finish(void *data)
{
    struct launcher *launcher = data;
    watch_stop(&launcher->timer);
    reader_release(&launcher->log_reader);
    /* Its id stays ours until it is reaped, and a process that only closed its log must go. */
    kill(launcher->pid, SIGKILL);
    child_wait(launcher->pid);
    launcher->pid = 0;
    AUTO_FREE char *log = text_trimmed(buffer_text(&launcher->log));
    buffer_release(&launcher->log);
    free_pointer(&launcher->details);
    launcher->heard(launcher->data, LAUNCHER_ENDED, log);
}

/* The log's writers are the backend's process and the supervisor, so its end is theirs. */
static void on_log(void *data, const char *bytes, size_t length)
{
    struct launcher *launcher = data;
    if (launcher->log.length < 4 * KIB)
        buffer_add(&launcher->log, bytes, length < 4 * KIB ? length : 4 * KIB);
    if (!length)
        finish(launcher);
}

static void on_close_timeout(void *data)
{
    struct launcher *launcher = data;
    kill(launcher->pid, SIGKILL);
    watch_timer(&launcher->timer, launcher->loop, CLOSE_TIMEOUT_MS, finish, launcher);
}

void launcher_stop(struct launcher *launcher)
{
    if (launcher->control < 0)
        return;
    watch_stop(&launcher->answer);
    fd_close(&launcher->control);
    fd_close(&launcher->inside.root);
    fd_close(&launcher->inside.mounts);
    reader_open(&launcher->log_reader, launcher->loop, take_fd(&launcher->log_fd), on_log,
                launcher);
    watch_timer(&launcher->timer, launcher->loop,
                launcher->backend->has_driver ? DRIVER_CLOSE_TIMEOUT_MS : CLOSE_TIMEOUT_MS,
                on_close_timeout, launcher);
}

void launcher_wait(struct launcher *launcher)
{
    while (launcher->pid) {
        const struct watch *log = &launcher->log_reader.watch;
        int64_t left = launcher->timer.deadline_ms - clock_ms();
        if (left <= 0)
            launcher->timer.callback(launcher);
        else if (poll(&(struct pollfd){.fd = log->fd, .events = POLLIN}, 1, (int)left) > 0)
            log->callback(log->data);
    }
}

/* The supervisor says nothing after its hello, so anything more is its end, or not its own. */
static void on_supervisor_end(void *data)
{
    struct launcher *launcher = data;
    launcher->heard(launcher->data, LAUNCHER_FAULT, "its supervisor ended");
}

static bool take_text_message(struct launcher *launcher, struct message message)
{
    bool has_text = launcher->backend->has_driver &&
                    (message.type == MESSAGE_NOTICE || message.type == MESSAGE_DETAILS);
    AUTO_FREE char *text = has_text ? message_receive_text(launcher->control, message) : NULL;
    if (!text)
        return false;
    if (message.type == MESSAGE_DETAILS)
        replace_text(&launcher->details, take_text(&text));
    else
        launcher->heard(launcher->data, LAUNCHER_NOTICE, text);
    return true;
}

static void on_answer(void *data)
{
    struct launcher *launcher = data;
    struct message hello;
    int fds[PROTOCOL_MAX_FDS];
    bool answered = message_receive(launcher->control, &hello, fds);
    if (answered && take_text_message(launcher, hello))
        return;
    launcher->inside = (struct inside){fds[0], fds[1]};
    fd_close(&fds[2]);
    fd_close(&fds[3]);
    if (!answered) {
        launcher_stop(launcher);
    } else if (hello.type != MESSAGE_HELLO || hello.value != PROTOCOL_VERSION || fds[0] < 0) {
        launcher->heard(launcher->data, LAUNCHER_FAULT,
                        "dgc-supervisor is from another version of dgc.\nFix: install dgc again.");
    } else {
        watch_stop(&launcher->timer);
        watch_readable(&launcher->answer, launcher->loop, launcher->control, on_supervisor_end,
                       launcher);
        launcher->heard(launcher->data, LAUNCHER_HELLO, NULL);
    }
}

static void on_open_timeout(void *data)
{
    struct launcher *launcher = data;
    launcher->heard(launcher->data, LAUNCHER_FAULT,
                    "the sandbox did not answer within 30 seconds.\n"
                    "Fix: look for a stuck network mount on PATH or in the project.");
}

bool launcher_start(struct launcher *launcher, struct launch launch, struct error *error)
{
    AUTO_FREE char *supervisor = program_find("dgc-supervisor", error);
    int ends[2];
    if (!supervisor)
        return false;
    if (!os_socket_pair(ends))
        return error_system(error, "cannot make a socket for the supervisor");
    AUTO_CLOSE int control = ends[0];
    AUTO_CLOSE int their_control = ends[1];
    if (!os_pipe(ends))
        return error_system(error, "cannot make a pipe for the supervisor");
    AUTO_CLOSE int log = ends[0];
    AUTO_CLOSE int their_log = ends[1];
    launch.supervisor = supervisor;
    launch.control_fd = their_control;
    launch.log_fd = their_log;
    pid_t pid = launcher->backend->open(&launch, error);
    if (pid <= 0)
        return false;
    launcher->pid = pid;
    launcher->control = take_fd(&control);
    launcher->log_fd = take_fd(&log);
    fd_set_nonblocking(launcher->control);
    watch_readable(&launcher->answer, launcher->loop, launcher->control, on_answer, launcher);
    /* A driver keeps its own time, since its guest may have to be downloaded first. */
    if (!launcher->backend->has_driver)
        watch_timer(&launcher->timer, launcher->loop, OPEN_TIMEOUT_MS, on_open_timeout, launcher);
    return true;
}
