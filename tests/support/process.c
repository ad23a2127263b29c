#include "tests/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/loop.h"
#include "base/os.h"

static struct process *processes;
static struct strings last_argv;

int64_t give_up_time(void)
{
    const char *seconds = getenv("DGC_TEST_TIMEOUT");
    return clock_ms() + 1000 * (seconds ? strtol(seconds, NULL, 10) : 60);
}

const char *dgc_path(void)
{
    const char *path = getenv("DGC_PROGRAM");
    if (!path)
        fail_msg("%s", "DGC_PROGRAM is not set; run the tests through make");
    return path;
}

const char *const *dgc_argv(const char *const *arguments)
{
    strings_release(&last_argv);
    strings_add(&last_argv, dgc_path());
    for (; *arguments; arguments++)
        strings_add(&last_argv, *arguments);
    return (const char *const *)last_argv.items;
}

static bool enter_scene(void)
{
    return chdir(scene.directory) == 0 &&
           (!isatty(STDIN_FILENO) || ioctl(STDIN_FILENO, TIOCSCTTY, 0) == 0);
}

static struct process *launch(const char *const *argv, const int theirs[3], struct process ours)
{
    AUTO(error) error = {0};
    const struct child child = {
        (char *const *)argv, strings_vector(&scene.environment), theirs, 3, enter_scene, false};
    struct process *process = xcalloc(1, sizeof(*process));
    *process = ours;
    process->next = processes;
    processes = process;
    process->pid = child_start(&child, &error);
    if (process->pid < 0)
        fail_msg("%s", error.message);
    fd_set_nonblocking(process->input);
    return process;
}

struct process *start(const char *const *argv)
{
    int input[2];
    int output[2];
    int errors[2];
    assert_true(os_pipe(input));
    assert_true(os_pipe(output));
    assert_true(os_pipe(errors));
    int theirs[] = {input[0], output[1], errors[1]};
    struct process *process = launch(
        argv, theirs, (struct process){.input = input[1], .outputs = {output[0], errors[0]}});
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        close(theirs[i]);
    return process;
}

struct process *start_without_input(const char *const *argv)
{
    struct process *process = start(argv);
    fd_close(&process->input);
    return process;
}

struct process *start_on_terminal(const char *const *argv)
{
    int ends[2];
    AUTO_CLOSE int root = open("/", O_RDONLY | O_CLOEXEC);
    assert_true(os_open_terminal(root, ends));
    AUTO_CLOSE int slave = ends[1];
    ioctl(slave, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 200});
    set_variable("TERM", "xterm");
    struct process ours = {.input = fcntl(ends[0], F_DUPFD_CLOEXEC, 0), .outputs = {ends[0], -1}};
    return launch(argv, (int[]){slave, slave, slave}, ours);
}

/* False once both outputs have ended. */
static bool pump(struct process *process, bool until_writable, int64_t deadline)
{
    struct pollfd fds[] = {{process->outputs[0], POLLIN, 0},
                           {process->outputs[1], POLLIN, 0},
                           {until_writable ? process->input : -1, POLLOUT, 0}};
    if (fds[0].fd < 0 && fds[1].fd < 0)
        return false;
    if (clock_ms() > deadline) {
        fprintf(stderr, "%.4000s\n%.4000s\n", buffer_text(&process->received[0]) + process->seen,
                buffer_text(&process->received[1]));
        fail_msg("%s", "gave up waiting, with the output above");
    }
    poll(fds, COUNT_OF(fds), 100);
    for (size_t i = 0; i < 2; i++) {
        struct buffer *received = &process->received[i];
        ssize_t got =
            fds[i].revents ? read(fds[i].fd, buffer_reserve(received, 64 * KIB), 64 * KIB) : 0;
        if (got > 0)
            buffer_resize(received, received->length + (size_t)got);
        else if (fds[i].revents)
            fd_close(&process->outputs[i]);
    }
    return true;
}

void type(struct process *process, const char *text)
{
    int64_t deadline = give_up_time();
    for (size_t left = strlen(text); left;) {
        ssize_t written = write(process->input, text, left);
        if (written > 0) {
            text += written;
            left -= (size_t)written;
        } else if (!pump(process, true, deadline)) {
            return;
        }
    }
}

const char *expect(struct process *process, const char *text)
{
    int64_t deadline = give_up_time();
    for (;;) {
        const char *fresh = buffer_text(&process->received[0]) + process->seen;
        const char *found = strstr(fresh, text);
        if (found) {
            size_t length = (size_t)(found - fresh) + strlen(text);
            process->seen += length;
            return keep(xstrndup(fresh, length));
        }
        if (strstr(buffer_text(&process->received[1]), text))
            return keep(buffer_take(&process->received[1]));
        if (!pump(process, false, deadline))
            assert_has(fmt("%s%s", fresh, buffer_text(&process->received[1])), text);
    }
}

const char *converse(struct process *shell, const char *line)
{
    type(shell, fmt("%s\n/mode\n", line));
    return expect(shell, "Mode:");
}

struct outcome finish(struct process *process)
{
    int64_t deadline = give_up_time();
    fd_close(&process->input);
    while (pump(process, false, deadline))
        continue;
    int status = child_wait(process->pid);
    process->pid = 0;
    struct outcome outcome = {.status =
                                  WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)};
    outcome.out = keep(buffer_take(&process->received[0]));
    outcome.err = keep(buffer_take(&process->received[1]));
    outcome.all = fmt("%s%s", outcome.out, outcome.err);
    assert_lacks(outcome.all, "Sanitizer");
    assert_lacks(outcome.all, "runtime error:");
    return outcome;
}

void processes_end(void)
{
    while (processes) {
        struct process *process = processes;
        processes = process->next;
        if (process->pid > 0) {
            kill(process->pid, SIGKILL);
            child_wait(process->pid);
        }
        fd_close(&process->input);
        for (size_t i = 0; i < 2; i++) {
            fd_close(&process->outputs[i]);
            buffer_release(&process->received[i]);
        }
        free(process);
    }
    strings_release(&last_argv);
}

struct outcome dgc(const char *input, const char *const *arguments)
{
    struct process *process = start(dgc_argv(arguments));
    type(process, input);
    return finish(process);
}

static struct outcome succeeded(struct outcome outcome)
{
    if (outcome.status != 0)
        fprintf(stderr, "%.4000s\n", outcome.all);
    assert_int_equal(outcome.status, 0);
    return outcome;
}

const char *in_shell(const char *lines)
{
    return succeeded(dgc(lines, NO_ARGS)).all;
}

struct outcome unconfined(const char *script)
{
    return finish(start(ARGS("/bin/bash", "-c", script)));
}

struct outcome confined(const char *script)
{
    struct outcome outcome = dgc("", ARGS("run", "--", "bash", "-c", script));
    /* Refusing to start is not confinement. */
    if (outcome.status == 125)
        succeeded(outcome);
    return outcome;
}

const char *on_host(const char *script)
{
    return succeeded(unconfined(fmt("set -e; %s", script))).out;
}

const char *inside(const char *script)
{
    return succeeded(confined(fmt("set -e; %s", script))).out;
}

void await(const char *script)
{
    on_host(fmt("until %s; do sleep 0.02; done", script));
}

const char *sleeper(void)
{
    return fmt("sleep 600.%d", (int)getpid());
}

const char *sleeper_runs(void)
{
    return fmt("grep -qsazx '600[.]%d' /proc/[0-9]*/cmdline", (int)getpid());
}

const char *sleeper_is_gone(void)
{
    return fmt("! %s", sleeper_runs());
}

bool has_overlays(void)
{
    return unconfined("bwrap --unshare-user --bind / / --overlay-src ~/private --tmp-overlay "
                      "~/private true")
               .status == 0;
}
