#include "sandbox/backends/kubernetes/execution.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/loop.h"
#include "base/text.h"
#include "base/unicode.h"
#include "sandbox/backends/kubernetes/protobuf.h"

enum {
    STEP_MS = 100,
    START_MS = 30000,
    SIGNAL_MS = 15000,
    KILL_RETRY_MS = 5000,
    MAX_FIRST_LINE = 32,
    /* gRPC takes 4 MiB in one request. */
    INPUT_CHUNK = 1 << 20,
    MAX_REQUEST = 3 << 20,
    MAX_WAITING_OUTPUT = 1 << 20,
};

/*
 * sandboxd tells neither a missing directory from a missing program, nor which signal ended a
 * command, and forgets a process group when its leader exits. So a shell leads the group, and its
 * first line is the group's number or the reason why there is no command.
 */
static const char launcher[] = "cd -- \"$1\" 2>/dev/null || { echo directory; exit; }\n"
                               "shift; unset OLDPWD\n"
                               "case $1 in\n"
                               "*/*) [ -e \"$1\" ] || { echo missing; exit; }\n"
                               "     [ -f \"$1\" ] && [ -x \"$1\" ] || { echo denied; exit; } ;;\n"
                               "*) command -v -- \"$1\" >/dev/null || { echo missing; exit; } ;;\n"
                               "esac\n"
                               "trap : HUP INT QUIT PIPE TERM USR1 USR2 ALRM\n"
                               "exec 3>&2 2>/dev/null\n"
                               "(echo $$; exec \"$@\" 2>&3 3>&-)\n"
                               "exit $?\n";

static const struct {
    /* The pod's `kill` is given the name, since the numbers differ between systems. */
    const char *name;
    int number;
    bool known_to_sandboxd;
} signal_table[] = {
    {"KILL", SIGKILL, true},  {"TERM", SIGTERM, true},  {"INT", SIGINT, true},
    {"HUP", SIGHUP, false},   {"QUIT", SIGQUIT, false}, {"PIPE", SIGPIPE, false},
    {"USR1", SIGUSR1, false}, {"USR2", SIGUSR2, false}, {"ALRM", SIGALRM, false},
};

static void conclude(struct execution *execution, enum execution_state state, int code)
{
    if (execution->state != EXECUTION_RUNNING)
        return;
    execution->state = state;
    execution->code = code;
}

static void fail(struct execution *execution, const char *cause)
{
    if (execution->state == EXECUTION_RUNNING)
        error_set(&execution->failure, "%s", cause);
    conclude(execution, EXECUTION_FAILED, 0);
}

static bool all_are_utf8(const struct strings *texts)
{
    for (size_t i = 0; texts && i < texts->count; i++) {
        size_t length = strlen(texts->items[i]);
        if (utf8_valid_length(texts->items[i], length) != length)
            return false;
    }
    return true;
}

void execution_start(struct execution *execution, const char *socket, const char *directory,
                     char *const *argv, const struct strings *variables)
{
    AUTO(strings) words = {0};
    AUTO(buffer) request = {0};
    strings_add_each(&words, "/bin/sh", "-c", launcher, "sh", directory, NULL);
    for (; *argv; argv++)
        strings_add(&words, *argv);
    protobuf_add_start(&request, &words, variables);
    execution->socket = socket;
    execution->start_deadline = clock_ms() + START_MS;
    if (!all_are_utf8(&words) || !all_are_utf8(variables))
        fail(execution, "sandboxd takes only UTF-8 in arguments, variables and directories");
    else if (request.length > MAX_REQUEST)
        fail(execution, "the command and its environment are over the pod's limit of 3 MiB");
    else if (!(execution->multi = rpc_new_group(&execution->failure)))
        conclude(execution, EXECUTION_FAILED, 0);
    else
        rpc_start(&execution->stream, execution->multi, socket, "Start", &request, 0);
}

static void read_first_line(struct execution *execution, const char *line)
{
    char *end = NULL;
    long group = strtol(line, &end, 10);
    if (text_equal(line, "directory"))
        conclude(execution, EXECUTION_BAD_DIRECTORY, ENOENT);
    else if (text_equal(line, "missing"))
        conclude(execution, EXECUTION_CANNOT_EXECUTE, ENOENT);
    else if (text_equal(line, "denied"))
        conclude(execution, EXECUTION_CANNOT_EXECUTE, EACCES);
    else if (group > 1 && !*end)
        execution->group = group;
    else
        fail(execution, "/bin/sh in the pod printed something unexpected");
}

static void take_stdout(struct execution *execution, const char *bytes, size_t length)
{
    for (; length && !execution->group && execution->state == EXECUTION_RUNNING; length--) {
        char character = *bytes++;
        if (character == '\n' || execution->first_line.length > MAX_FIRST_LINE)
            read_first_line(execution, buffer_text(&execution->first_line));
        else
            buffer_add_char(&execution->first_line, character);
    }
    if (length && execution->group)
        buffer_add(&execution->output[0], bytes, length);
}

static void take_exit(struct execution *execution, int32_t code)
{
    if (code < -1 || code > 255)
        fail(execution, "sandboxd gave an impossible exit status");
    else if (!execution->group)
        fail(execution, "/bin/sh in the pod ended before it started the command");
    else
        conclude(execution, EXECUTION_EXITED, code < 0 ? -SIGKILL : code);
}

static void take_events(struct execution *execution)
{
    struct buffer *received = &execution->stream.received;
    struct pod_event event;
    size_t done = 0;
    ssize_t taken = 0;
    while ((taken = protobuf_decode_event(buffer_text(received) + done, received->length - done,
                                          &event)) > 0) {
        done += (size_t)taken;
        if (event.kind == POD_EVENT_INIT)
            execution->id = event.number;
        else if (event.kind == POD_EVENT_STDOUT)
            take_stdout(execution, event.bytes, event.length);
        else if (event.kind == POD_EVENT_STDERR && event.length)
            buffer_add(&execution->output[1], event.bytes, event.length);
        else if (event.kind == POD_EVENT_EXIT)
            take_exit(execution, event.number);
    }
    if (taken < 0) {
        fail(execution, "sandboxd sent a malformed reply");
        rpc_release(&execution->stream);
    } else if (done) {
        buffer_drop_front(received, done);
    }
}

static void check_stream(struct execution *execution)
{
    AUTO(error) error = {0};
    take_events(execution);
    if (execution->stream.done)
        fail(execution, rpc_succeeded(&execution->stream, &error)
                            ? "sandboxd gave no exit status for the command"
                            : error.message);
    else if (!execution->group && clock_ms() > execution->start_deadline)
        fail(execution, "sandboxd did not start the command within 30 seconds");
}

/*
 * Checks and releases a call for input or a signal, once it is done. The call may find that the
 * command has ended, which is not a failure.
 */
static void check_side_call(struct execution *execution, struct rpc *rpc)
{
    AUTO(error) error = {0};
    buffer_release(&rpc->received);
    if (!rpc->done)
        return;
    bool too_late = rpc->status == RPC_NOT_FOUND ||
                    (rpc->status == RPC_INTERNAL && rpc->message && strstr(rpc->message, "stdin"));
    if (too_late)
        execution->input_closed = true;
    else if (!rpc_succeeded(rpc, &error))
        fail(execution, error.message);
    rpc_release(rpc);
}

static void send_input(struct execution *execution)
{
    struct buffer *input = &execution->input;
    if (execution->input_closed)
        buffer_release(input);
    if (execution->input_closed || execution->feeding.transfer ||
        (!input->length && !execution->input_ended))
        return;
    AUTO(buffer) request = {0};
    size_t length = input->length < INPUT_CHUNK ? input->length : INPUT_CHUNK;
    protobuf_add_input(&request, execution->id, input->data, length);
    if (length)
        buffer_drop_front(input, length);
    execution->input_closed = !length;
    rpc_start(&execution->feeding, execution->multi, execution->socket, "WriteStdin", &request, 0);
}

static void signal_by_shell(struct execution *execution, const char *name)
{
    AUTO(strings) argv = {0};
    AUTO(buffer) request = {0};
    strings_add_each(&argv, "/bin/sh", "-c", NULL);
    strings_format(&argv, "kill -s %s -- -%ld", name, execution->group);
    protobuf_add_start(&request, &argv, NULL);
    rpc_start(&execution->signalling, execution->multi, execution->socket, "Start", &request,
              SIGNAL_MS);
}

static void send_signal(struct execution *execution)
{
    for (size_t i = 0; i < COUNT_OF(signal_table) && !execution->signalling.transfer; i++) {
        if (!(execution->signals & 1U << i))
            continue;
        execution->signals &= ~(1U << i);
        if (!signal_table[i].known_to_sandboxd) {
            signal_by_shell(execution, signal_table[i].name);
            continue;
        }
        AUTO(buffer) request = {0};
        protobuf_add_signal(&request, execution->id, signal_table[i].number);
        rpc_start(&execution->signalling, execution->multi, execution->socket, "SendSignal",
                  &request, SIGNAL_MS);
    }
}

static void wait_for_pod(CURLM *multi, const struct pollfd *fds, size_t fd_count)
{
    AUTO_FREE struct curl_waitfd *extra = xcalloc(fd_count + 1, sizeof(*extra));
    unsigned count = 0;
    for (size_t i = 0; i < fd_count; i++) {
        short events = fds[i].events & POLLIN ? CURL_WAIT_POLLIN : CURL_WAIT_POLLOUT;
        if (fds[i].fd >= 0)
            extra[count++] = (struct curl_waitfd){fds[i].fd, events, 0};
    }
    curl_multi_poll(multi, extra, count, STEP_MS, NULL);
    rpc_advance(multi);
}

void execution_step(struct execution *execution, struct pollfd *fds, size_t fd_count)
{
    bool listens = execution->state == EXECUTION_RUNNING &&
                   execution->output[0].length + execution->output[1].length <= MAX_WAITING_OUTPUT;
    if (listens && execution->group) {
        send_input(execution);
        send_signal(execution);
    }
    if (listens) {
        wait_for_pod(execution->multi, fds, fd_count);
        check_stream(execution);
        check_side_call(execution, &execution->feeding);
        check_side_call(execution, &execution->signalling);
    }
    poll(fds, (nfds_t)fd_count, listens ? 0 : STEP_MS);
}

void execution_feed(struct execution *execution, const char *bytes, size_t length)
{
    if (length)
        buffer_add(&execution->input, bytes, length);
    else
        execution->input_ended = true;
}

void execution_signal(struct execution *execution, int signal_number)
{
    for (size_t i = 0; i < COUNT_OF(signal_table); i++) {
        if (signal_table[i].number == signal_number)
            execution->signals |= 1U << i;
    }
}

static void drop_output(struct execution *execution)
{
    buffer_release(&execution->output[0]);
    buffer_release(&execution->output[1]);
}

/* Asks the pod to kill the process group. Returns false if no answer came. */
static bool try_kill(struct execution *execution)
{
    rpc_release(&execution->signalling);
    signal_by_shell(execution, "KILL");
    while (!execution->signalling.done) {
        wait_for_pod(execution->multi, NULL, 0);
        /* Nobody reads these any more, and they must not grow. */
        buffer_release(&execution->stream.received);
        buffer_release(&execution->feeding.received);
        buffer_release(&execution->signalling.received);
    }
    return execution->signalling.status != RPC_UNANSWERED;
}

bool execution_kill(struct execution *execution, struct error *error)
{
    /* A command that is on its way cannot be called back, only ended once it is there. */
    while (execution->state == EXECUTION_RUNNING && !execution->group) {
        drop_output(execution);
        execution_step(execution, NULL, 0);
    }
    if (!execution->group)
        return true;
    /* The first attempt may meet a forward that is just dying. */
    int64_t deadline = clock_ms() + KILL_RETRY_MS;
    while (!try_kill(execution) && clock_ms() < deadline)
        poll(NULL, 0, STEP_MS);
    drop_output(execution);
    conclude(execution, EXECUTION_EXITED, -SIGKILL);
    return rpc_succeeded(&execution->signalling, error) ||
           error_wrap(error, "the command may still run in the pod");
}

bool execution_exited(const struct execution *execution, const char *program, struct error *error)
{
    if (execution->state == EXECUTION_EXITED)
        return true;
    errno = execution->state == EXECUTION_FAILED ? EIO : execution->code;
    if (execution->state == EXECUTION_FAILED)
        return error_set(error, "%s", execution->failure.message);
    if (execution->state == EXECUTION_BAD_DIRECTORY)
        return error_set(error, "cannot enter the directory for %s in the pod", program);
    return error_system(error, "cannot run %s in the pod's image", program);
}

void execution_release(struct execution *execution)
{
    int saved = errno;
    rpc_release(&execution->stream);
    rpc_release(&execution->feeding);
    rpc_release(&execution->signalling);
    if (execution->multi)
        curl_multi_cleanup(execution->multi);
    drop_output(execution);
    buffer_release(&execution->input);
    buffer_release(&execution->first_line);
    error_release(&execution->failure);
    errno = saved;
}
