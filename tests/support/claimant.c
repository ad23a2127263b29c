#include "tests/support/claimant.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/loop.h"
#include "base/os.h"
#include "base/path.h"
#include "sandbox/backends/kubernetes/parameters.h"

static const char *helper_path(void)
{
    const char *directory = keep(path_parent(dgc_path()));
    const char *beside = fmt("%s/dgc-kubernetes", directory);
    return exists(beside) ? beside : fmt("%s/../libexec/dgc/dgc-kubernetes", directory);
}

static void await_any(struct pollfd *fds, size_t count)
{
    if (poll(fds, (nfds_t)count, (int)(give_up_time() - clock_ms())) <= 0)
        fail_msg("%s", "gave up waiting for dgc-kubernetes");
}

static void await_readable(int fd)
{
    await_any(&(struct pollfd){fd, POLLIN, 0}, 1);
}

/* Closes the descriptor at its end. */
static void read_some(int *fd, struct buffer *into)
{
    ssize_t got = read(*fd, buffer_reserve(into, 64 * KIB), 64 * KIB);
    buffer_resize(into, into->length + (got > 0 ? (size_t)got : 0));
    if (got <= 0)
        fd_close(fd);
}

static const char *read_text(int fd, size_t length)
{
    char *text = xcalloc(length + 1, 1);
    keep(text);
    await_readable(fd);
    assert_true(fd_read_all(fd, text, length));
    return text;
}

static const char *parameters_text(const char *claim, const char *changes)
{
    const struct policy policy = {SANDBOX_ON,
                                  .kubernetes = {.ready_timeout = 300, .sandbox_timeout = 600}};
    const struct host host = {.state = (char *)at("~/.dgc"),
                              .project = (char *)scene.project,
                              .environment = scene.environment};
    AUTO_JSON json_t *parameters = kubernetes_parameters_new(&policy, &host, claim, scene.root);
    assert_int_equal(json_object_update_new(parameters, json_loads(js("{%s}", changes), 0, NULL)),
                     0);
    return keep(json_to_line(parameters));
}

struct claimant claimant_start(const char *claim, const char *changes)
{
    int input[2];
    int log[2];
    int control[2];
    assert_true(os_pipe(input));
    assert_true(os_pipe(log));
    assert_true(os_socket_pair(control));
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    strings_format(&environment, "DGC_TEST_DRIVER=%s", scene.root);
    const int fds[] = {input[0], -1, log[1], control[1]};
    const struct child child = {(char *const *)ARGS(helper_path()), strings_vector(&environment),
                                fds, .fd_count = COUNT_OF(fds)};
    pid_t pid = child_start(&child, NULL);
    assert_true(pid > 0);
    const char *parameters = parameters_text(claim, changes);
    assert_true(fd_write_all(input[1], parameters, strlen(parameters)));
    close(input[0]);
    close(input[1]);
    close(log[1]);
    close(control[1]);
    return (struct claimant){pid, control[0], log[0], .notices = ""};
}

bool claimant_listen(struct claimant *claimant)
{
    struct message message;
    int fds[PROTOCOL_MAX_FDS];
    await_readable(claimant->control);
    if (!message_receive(claimant->control, &message, fds))
        return false;
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    if (message.type == MESSAGE_HELLO) {
        assert_true(pod_open(&claimant->pod, claimant->details, NULL));
        keep(claimant->pod.socket);
        claimant->pod.helper = helper_path();
        return false;
    }
    const char *text = read_text(claimant->control, (size_t)message.value);
    if (message.type == MESSAGE_DETAILS)
        claimant->details = text;
    else
        claimant->notices = fmt("%s%s\n", claimant->notices, text);
    return true;
}

void claimant_await_hello(struct claimant *claimant)
{
    while (claimant_listen(claimant))
        continue;
    if (!claimant->pod.socket)
        fail_msg("no hello: %s", claimant_close(claimant));
}

struct claimant claimant_open(const char *claim, const char *changes)
{
    struct claimant claimant = claimant_start(claim, changes);
    claimant_await_hello(&claimant);
    return claimant;
}

const char *claimant_refusal(const char *claim, const char *changes)
{
    struct claimant claimant = claimant_start(claim, changes);
    while (claimant_listen(&claimant))
        continue;
    const char *log = claimant_close(&claimant);
    assert_null(claimant.pod.socket);
    return log;
}

const char *claimant_await_end(struct claimant *claimant)
{
    struct buffer log = {0};
    while (claimant->log >= 0) {
        await_readable(claimant->log);
        read_some(&claimant->log, &log);
    }
    child_wait(claimant->pid);
    fd_close(&claimant->control);
    const char *text = keep(buffer_take(&log));
    assert_lacks(text, "Sanitizer");
    assert_lacks(text, "runtime error:");
    return text;
}

const char *claimant_close(struct claimant *claimant)
{
    fd_close(&claimant->control);
    return claimant_await_end(claimant);
}

void claimant_crash(struct claimant *claimant)
{
    kill(claimant->pid, SIGKILL);
    claimant_await_end(claimant);
}

void await_no_driver_process(void)
{
    await(fmt("! grep -qsazxF 'DGC_TEST_DRIVER=%s' /proc/[0-9]*/environ", scene.root));
}

static void send_request(int channel, const char *directory, const char *const *argv, bool terminal)
{
    AUTO(buffer) body = {0};
    struct request request = {.terminal_use = terminal ? TERMINAL_FOREGROUND : TERMINAL_NONE};
    buffer_add(&body, directory, strlen(directory) + 1);
    for (; *argv; argv++, request.argument_count++)
        buffer_add(&body, *argv, strlen(*argv) + 1);
    buffer_add(&body, "GREETING=hello", sizeof("GREETING=hello"));
    request.size = (uint32_t)body.length;
    assert_true(fd_write_all(channel, &request, sizeof(request)));
    assert_true(fd_write_all(channel, body.data, body.length));
}

struct pod_job claimant_spawn(const struct claimant *claimant, const char *directory,
                              const char *const *argv, int terminal)
{
    int ends[4][2];
    for (size_t i = 0; i < 3; i++)
        assert_true(os_pipe(ends[i]));
    assert_true(os_socket_pair(ends[3]));
    const int theirs[] = {ends[0][0], ends[1][1], ends[2][1], ends[3][1]};
    const int on_terminal[] = {terminal, terminal, terminal, ends[3][1]};
    assert_true(message_send(claimant->control, (struct message){MESSAGE_SPAWN, 0},
                             terminal < 0 ? theirs : on_terminal, COUNT_OF(theirs)));
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        close(theirs[i]);
    send_request(ends[3][0], directory, argv, terminal >= 0);
    return (struct pod_job){ends[3][0], ends[0][1], {ends[1][0], ends[2][0]}};
}

struct pod_job claimant_spawn_script(const struct claimant *claimant, const char *script)
{
    return claimant_spawn(claimant, POD_WORKSPACE, ARGS("bash", "-c", script), -1);
}

void pod_job_expect(const struct pod_job *job, const char *text)
{
    assert_string_equal(read_text(job->outputs[0], strlen(text)), text);
}

void pod_job_order(const struct pod_job *job, enum message_type order, int value)
{
    assert_true(message_send(job->channel, (struct message){order, value}, NULL, 0));
}

static void read_reports(int channel, struct ending *ending)
{
    struct message report;
    bool alone = false;
    do {
        await_readable(channel);
        assert_true(fd_read_all(channel, &report, sizeof(report)));
        alone = alone || report.type == REPORT_ALONE;
        if (report.type == REPORT_DRIVER_FAILED)
            ending->cause = read_text(channel, (size_t)report.value);
        if (report.type != REPORT_TAKEN && report.type != REPORT_ALONE &&
            report.type != REPORT_EXITED) {
            ending->trouble = report.type;
            ending->error_number = report.value;
        }
    } while (report.type != REPORT_EXITED);
    assert_true(alone);
    ending->status = report.value;
}

struct ending pod_job_finish(struct pod_job *job)
{
    struct buffer received[2] = {{0}};
    while (job->outputs[0] >= 0 || job->outputs[1] >= 0) {
        struct pollfd fds[] = {{job->outputs[0], POLLIN, 0}, {job->outputs[1], POLLIN, 0}};
        await_any(fds, COUNT_OF(fds));
        for (size_t i = 0; i < COUNT_OF(fds); i++) {
            if (fds[i].revents)
                read_some(&job->outputs[i], &received[i]);
        }
    }
    struct ending ending = {.out = keep(buffer_take(&received[0]))};
    ending.err = keep(buffer_take(&received[1]));
    assert_lacks(ending.err, "Sanitizer");
    read_reports(job->channel, &ending);
    fd_close(&job->channel);
    fd_close(&job->input);
    return ending;
}

struct ending claimant_run(const struct claimant *claimant, const char *script)
{
    struct pod_job job = claimant_spawn_script(claimant, script);
    fd_close(&job.input);
    return pod_job_finish(&job);
}
