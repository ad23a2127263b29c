#include "sandbox/backends/kubernetes/relay.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "base/program.h"
#include "sandbox/backends/kubernetes/execution.h"
#include "sandbox/backends/kubernetes/pod.h"

enum {
    STATUS_DRIVER_FAILED = 125,
    STATUS_NOT_STARTED = 127,
};

struct relay {
    struct execution execution;
    int channel;
    /* True for standard output or error once its reader has gone. */
    bool unread[2];
    bool ending;
    bool killed;
};

static const int terminal_signals[] = {SIGINT, SIGQUIT, SIGHUP};

/* Takes the terminal, so that keys such as Ctrl-C signal this process, which passes them on. */
static void take_terminal(void)
{
    /* A new session would leave the driver's group, so this process stays there and waits. */
    pid_t pid = fork();
    if (pid > 0)
        _exit(child_wait(pid) != 0);
    if (pid < 0)
        return;
    os_die_with_parent();
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(terminal_signals); i++)
        sigaddset(&blocked, terminal_signals[i]);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && ioctl(fd, TIOCSCTTY, 0) != 0; fd++)
        continue;
}

static void pass_terminal_signals(struct relay *relay)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(terminal_signals); i++) {
        sigset_t one;
        int number = 0;
        sigemptyset(&one);
        sigaddset(&one, terminal_signals[i]);
        if (sigismember(&pending, terminal_signals[i]) && sigwait(&one, &number) == 0)
            execution_signal(&relay->execution, number);
    }
}

static void handle_order(struct relay *relay)
{
    struct message order;
    if (!fd_read_all(relay->channel, &order, sizeof(order)))
        order.type = ORDER_KILL;
    switch (order.type) {
    case ORDER_SIGNAL_MAIN:
    case ORDER_SIGNAL_GROUP:
        execution_signal(&relay->execution, order.value);
        break;
    case ORDER_RESUME:
        break;
    case ORDER_TERMINATE:
        relay->ending = true;
        execution_signal(&relay->execution, SIGTERM);
        break;
    default:
        relay->killed = true;
    }
}

static void pass_input(struct relay *relay)
{
    AUTO_FREE char *bytes = xrealloc(NULL, MIB, 1);
    ssize_t got = read(STDIN_FILENO, bytes, MIB);
    if (got >= 0 || (errno != EAGAIN && errno != EINTR))
        execution_feed(&relay->execution, bytes, got > 0 ? (size_t)got : 0);
}

/* Writes in pieces that cannot block, since the descriptor is shared and must keep its flags. */
static void pass_output(struct relay *relay, size_t index)
{
    struct buffer *waiting = &relay->execution.output[index];
    struct pollfd target = {STDOUT_FILENO + (int)index, POLLOUT, 0};
    size_t done = 0;
    while (!relay->unread[index] && done < waiting->length && poll(&target, 1, 0) > 0) {
        size_t left = waiting->length - done;
        ssize_t written = write(target.fd, waiting->data + done, left < PIPE_BUF ? left : PIPE_BUF);
        if (written < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        relay->unread[index] = written < 0;
        if (written < 0)
            execution_signal(&relay->execution, SIGPIPE);
        else
            done += (size_t)written;
    }
    if (relay->unread[index])
        buffer_release(waiting);
    else if (done)
        buffer_drop_front(waiting, done);
}

static void follow(struct relay *relay)
{
    struct execution *execution = &relay->execution;
    const struct buffer *output = execution->output;
    while (!relay->killed &&
           (execution->state == EXECUTION_RUNNING || output[0].length || output[1].length)) {
        bool wants_input = execution->state == EXECUTION_RUNNING && !execution->input_ended &&
                           !execution->input_closed && execution->input.length < MIB;
        struct pollfd fds[] = {{relay->channel, POLLIN, 0},
                               {wants_input ? STDIN_FILENO : -1, POLLIN, 0},
                               {output[0].length ? STDOUT_FILENO : -1, POLLOUT, 0},
                               {output[1].length ? STDERR_FILENO : -1, POLLOUT, 0}};
        execution_step(execution, fds, COUNT_OF(fds));
        if (fds[0].revents)
            handle_order(relay);
        if (fds[1].revents)
            pass_input(relay);
        pass_output(relay, 0);
        pass_output(relay, 1);
        pass_terminal_signals(relay);
    }
}

static void report(const struct relay *relay, enum message_type type, int value)
{
    message_send(relay->channel, (struct message){(int32_t)type, value}, NULL, 0);
}

static void report_end(const struct relay *relay)
{
    const struct execution *execution = &relay->execution;
    int status = STATUS_NOT_STARTED;
    if (execution->state == EXECUTION_BAD_DIRECTORY) {
        report(relay, REPORT_BAD_DIRECTORY, execution->code);
    } else if (execution->state == EXECUTION_CANNOT_EXECUTE) {
        report(relay, REPORT_CANNOT_EXECUTE, execution->code);
    } else if (execution->state == EXECUTION_FAILED) {
        message_send_text(relay->channel, REPORT_DRIVER_FAILED, execution->failure.message);
        status = STATUS_DRIVER_FAILED;
    } else {
        status = execution->code;
    }
    /* Whatever the command left running cannot be followed from here, and ends with the pod. */
    report(relay, REPORT_ALONE, 0);
    report(relay, REPORT_EXITED, status);
}

/* A failure goes to the command's standard error, since dgc may have reported its end already. */
static void kill_group(struct relay *relay)
{
    AUTO(error) error = {0};
    if (!execution_kill(&relay->execution, &error) &&
        poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0)
        fprintf(stderr, "dgc: %s\n", error.message);
}

void relay_run(void *data, const struct command_request *request, int channel)
{
    const struct pod *pod = data;
    os_die_with_parent();
    child_reset_signals();
    program_prepare();
    os_close_from(channel + 1);
    if (request->terminal_use != TERMINAL_NONE)
        take_terminal();
    struct relay relay = {.channel = channel};
    execution_start(&relay.execution, pod->socket, request->directory,
                    strings_vector(&request->arguments), &request->variables);
    follow(&relay);
    if (relay.killed || relay.ending || relay.execution.state == EXECUTION_FAILED)
        kill_group(&relay);
    /* Readers of the command's output must see its end before they hear of the exit. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    report_end(&relay);
    execution_release(&relay.execution);
}
