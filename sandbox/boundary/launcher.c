#include "sandbox/boundary/launcher.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "sandbox/protect/controls.h"
#include "sandbox/supervisor/protocol.h"

enum {
    CLOSE_TIMEOUT_MS = 2000,
    OPEN_TIMEOUT_MS = 30000,
    DRIVER_CLOSE_TIMEOUT_MS = 60000,
    MAX_ATTEMPTS = 5,
};

static void launch(struct boundary *boundary);

/* The log's writers are the backend's process and the supervisor, so its end is theirs. */
static bool read_log_to_end(int log, int64_t timeout_ms, struct buffer *text)
{
    int64_t deadline = clock_ms() + timeout_ms;
    for (int64_t left = timeout_ms; left > 0; left = deadline - clock_ms()) {
        if (poll(&(struct pollfd){.fd = log, .events = POLLIN}, 1, (int)left) <= 0)
            continue;
        ssize_t got = read(log, buffer_reserve(text, KIB), KIB);
        if (got <= 0)
            return true;
        buffer_resize(text, text->length + (text->length < 4 * KIB ? (size_t)got : 0));
    }
    return false;
}

char *launch_end(struct boundary *boundary)
{
    AUTO(buffer) log = {0};
    watch_stop(&boundary->answer);
    watch_stop(&boundary->deadline);
    fd_close(&boundary->control);
    fd_close(&boundary->inside.root);
    fd_close(&boundary->inside.mounts);
    if (boundary->pid > 0) {
        if (!read_log_to_end(
                boundary->log,
                boundary->backend->has_driver ? DRIVER_CLOSE_TIMEOUT_MS : CLOSE_TIMEOUT_MS, &log)) {
            kill(boundary->pid, SIGKILL);
            read_log_to_end(boundary->log, CLOSE_TIMEOUT_MS, &log);
        }
        /* Its id stays ours until it is reaped, and a process that only closed its log must go. */
        kill(boundary->pid, SIGKILL);
        child_wait(boundary->pid);
    }
    boundary->pid = 0;
    fd_close(&boundary->log);
    return text_trimmed(buffer_text(&log));
}

static void try_again(struct boundary *boundary, struct error *error)
{
    if (boundary->attempts < MAX_ATTEMPTS && controls_survey(&boundary->plan, false, error))
        launch(boundary);
    else
        boundary_fail(boundary, error->message);
}

static void on_no_hello(struct boundary *boundary)
{
    const struct backend *backend = boundary->backend;
    AUTO_FREE char *log = launch_end(boundary);
    AUTO(error) error = {0};
    if (backend->explain)
        backend->explain(log, &error);
    else if (backend->has_driver && *log)
        error_set(&error, "%s", log);
    else
        error_set(&error, "the supervisor did not start: %s", log);
    if (backend->adapt && backend->adapt(log, &boundary->lacking))
        try_again(boundary, &error);
    else
        boundary_fail(boundary, error.message);
}

/* The supervisor says nothing after its hello, so anything more is its end, or not its own. */
void launch_on_supervisor_end(void *data)
{
    boundary_fail(data, "its supervisor ended");
}

static bool take_text_message(struct boundary *boundary, struct message message)
{
    if (!boundary->backend->has_driver ||
        (message.type != MESSAGE_NOTICE && message.type != MESSAGE_DETAILS) || message.value < 0 ||
        message.value > PROTOCOL_MAX_TEXT)
        return false;
    char *text = xcalloc((size_t)message.value + 1, 1);
    fd_read_all(boundary->control, text, (size_t)message.value);
    if (message.type == MESSAGE_DETAILS)
        replace_text(&boundary->details, text);
    else
        strings_push(&boundary->notices, text);
    boundary->changed(boundary->data);
    return true;
}

static void on_answer(void *data)
{
    struct boundary *boundary = data;
    struct message hello;
    int fds[PROTOCOL_MAX_FDS];
    bool answered = message_receive(boundary->control, &hello, fds);
    if (answered && take_text_message(boundary, hello))
        return;
    boundary->inside = (struct inside){fds[0], fds[1]};
    fd_close(&fds[2]);
    fd_close(&fds[3]);
    AUTO(error) error = {0};
    const struct backend *backend = boundary->backend;
    if (!answered) {
        on_no_hello(boundary);
    } else if (hello.type != MESSAGE_HELLO || hello.value != PROTOCOL_VERSION || fds[0] < 0) {
        boundary_fail(boundary,
                      "dgc-supervisor is from another version of dgc.\nFix: install dgc again.");
    } else if (backend->verify &&
               !backend->verify(&boundary->plan, boundary->inside, NULL, &error)) {
        free(launch_end(boundary));
        try_again(boundary, &error);
    } else {
        if (backend->has_own_files)
            boundary->mirror = xformat("%s/pod-%ld", boundary->storage, (long)boundary->pid);
        boundary->state = BOUNDARY_OPEN;
        watch_stop(&boundary->deadline);
        watch_readable(&boundary->answer, boundary->loop, boundary->control,
                       launch_on_supervisor_end, boundary);
        boundary->changed(boundary->data);
    }
}

static void on_open_timeout(void *data)
{
    boundary_fail(data, "the sandbox did not answer within 30 seconds.\n"
                        "Fix: look for a stuck network mount on PATH or in the project.");
}

static bool start_supervisor(struct boundary *boundary, struct error *error)
{
    AUTO_FREE char *supervisor = program_find("dgc-supervisor", error);
    int ends[2];
    if (!supervisor)
        return false;
    if (!os_socket_pair(ends))
        return error_system(error, "cannot make a socket for the supervisor");
    boundary->control = ends[0];
    AUTO_CLOSE int their_control = ends[1];
    if (!os_pipe(ends))
        return error_system(error, "cannot make a pipe for the supervisor");
    boundary->log = ends[0];
    AUTO_CLOSE int their_log = ends[1];
    fd_set_nonblocking(boundary->control);
    const struct launch launch = {&boundary->plan, supervisor,        their_control,
                                  their_log,       boundary->lacking, boundary->conversation};
    boundary->pid = boundary->backend->open(&launch, error);
    return boundary->pid > 0;
}

char *launch_list_controls(const struct plan *plan)
{
    struct buffer list = {0};
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        struct stat status;
        buffer_format(&list, "%d %zu %s", (int)rule->access, strlen(rule->path), rule->path);
        /* A guest's mount may not survive when the host replaces the file under it. */
        if (plan->layout == LAYOUT_GUEST && lstat(rule->path, &status) == 0)
            buffer_format(&list, " %llu ", (unsigned long long)status.st_ino);
    }
    return buffer_take(&list);
}

static void launch(struct boundary *boundary)
{
    AUTO(error) error = {0};
    replace_text(&boundary->launched_controls, launch_list_controls(&boundary->plan));
    boundary->guard.polls = boundary->backend->takes_changes_back;
    boundary->attempts++;
    if (!start_supervisor(boundary, &error)) {
        boundary_fail(boundary, error.message);
        return;
    }
    watch_readable(&boundary->answer, boundary->loop, boundary->control, on_answer, boundary);
    if (!boundary->backend->has_driver)
        watch_timer(&boundary->deadline, boundary->loop, OPEN_TIMEOUT_MS, on_open_timeout,
                    boundary);
}

static bool open_limits(struct boundary *boundary, struct error *error)
{
    const struct plan *plan = &boundary->plan;
    return plan->policy.mode == SANDBOX_OFF || limits_open(&boundary->limits, &plan->policy.limits,
                                                           plan->layout == LAYOUT_MOUNTED, error);
}

void boundary_open(struct boundary *boundary)
{
    AUTO(error) error = {0};
    boundary->backend = backend_for(&boundary->plan.policy, &error);
    if (boundary->backend && backend_check(boundary->backend, &boundary->plan.policy, &error) &&
        open_limits(boundary, &error))
        launch(boundary);
    else
        boundary_fail(boundary, error.message);
}
