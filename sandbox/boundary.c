#include "sandbox/boundary.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "sandbox/controls.h"
#include "sandbox/git/layout.h"
#include "sandbox/protocol.h"

enum {
    OPEN_TIMEOUT_MS = 30000,
    CLOSE_TIMEOUT_MS = 2000,
    ENGINE_CLOSE_TIMEOUT_MS = 60000,
    MAX_ATTEMPTS = 5,
    /* After a shorter command the survey waits for the next one, or for the close. */
    WORTH_A_SURVEY_MS = 10,
    /* A command that plants files in a loop would otherwise fill the project and the screen. */
    MAX_FILES_SET_ASIDE = 16,
};

static void launch(struct boundary *boundary);

struct boundary *boundary_new(struct loop *loop, enum lane lane, watch_callback *changed,
                              void *data)
{
    struct boundary *boundary = xcalloc(1, sizeof(*boundary));
    *boundary = (struct boundary){.lane = lane,
                                  .changed = changed,
                                  .data = data,
                                  .loop = loop,
                                  .control = -1,
                                  .log = -1,
                                  .inside = {-1, -1}};
    return boundary;
}

void boundary_fail(struct boundary *boundary, const char *cause)
{
    if (boundary->state == BOUNDARY_FAILED || boundary->state == BOUNDARY_BROKEN)
        return;
    boundary->state = boundary->state == BOUNDARY_OPENING ? BOUNDARY_FAILED : BOUNDARY_BROKEN;
    error_set(&boundary->error, "%s", cause);
    watch_stop(&boundary->answer);
    watch_stop(&boundary->deadline);
    guard_pause(&boundary->guard);
    boundary->changed(boundary->data);
}

/* The log's writers are the backend's process and the supervisor, so its end is theirs. */
static bool read_log_to_end(int log, int64_t patience_ms, struct buffer *text)
{
    int64_t deadline = clock_ms() + patience_ms;
    for (int64_t left = patience_ms; left > 0; left = deadline - clock_ms()) {
        if (poll(&(struct pollfd){.fd = log, .events = POLLIN}, 1, (int)left) <= 0)
            continue;
        ssize_t got = read(log, buffer_reserve(text, KIB), KIB);
        if (got <= 0)
            return true;
        buffer_resize(text, text->length + (text->length < 4 * KIB ? (size_t)got : 0));
    }
    return false;
}

/* Returns what the launch printed, which the caller frees. */
static char *end_processes(struct boundary *boundary)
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
                boundary->backend->is_engine ? ENGINE_CLOSE_TIMEOUT_MS : CLOSE_TIMEOUT_MS, &log)) {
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
    AUTO_FREE char *log = end_processes(boundary);
    AUTO(error) error = {0};
    if (backend->explain)
        backend->explain(log, &error);
    else if (backend->is_engine && *log)
        error_set(&error, "%s", log);
    else
        error_set(&error, "the supervisor did not start: %s", log);
    if (backend->adapt && backend->adapt(log, &boundary->lacking))
        try_again(boundary, &error);
    else
        boundary_fail(boundary, error.message);
}

/* The supervisor says nothing after its hello, so anything more is its end, or not its own. */
static void on_supervisor_end(void *data)
{
    boundary_fail(data, "its supervisor ended");
}

static bool take_text_message(struct boundary *boundary, struct message message)
{
    if (!boundary->backend->is_engine ||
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
        free(end_processes(boundary));
        try_again(boundary, &error);
    } else {
        if (backend->keeps_files)
            boundary->mirror = xformat("%s/pod-%ld", boundary->storage, (long)boundary->pid);
        boundary->state = BOUNDARY_OPEN;
        watch_stop(&boundary->deadline);
        watch_readable(&boundary->answer, boundary->loop, boundary->control, on_supervisor_end,
                       boundary);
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

/* The caller frees it. */
static char *list_controls(const struct plan *plan)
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
    replace_text(&boundary->launched_controls, list_controls(&boundary->plan));
    boundary->guard.polls = boundary->backend->takes_changes_back;
    boundary->attempts++;
    if (!start_supervisor(boundary, &error)) {
        boundary_fail(boundary, error.message);
        return;
    }
    watch_readable(&boundary->answer, boundary->loop, boundary->control, on_answer, boundary);
    if (!boundary->backend->is_engine)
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

static void sweep(struct boundary *boundary)
{
    AUTO(error) error = {0};
    size_t before = boundary->notices.count;
    if (!boundary->busy || !boundary->plan.controls.count)
        return;
    if (!copies_check(&boundary->copies, &boundary->plan, &boundary->notices, &error) ||
        !guard_sweep(&boundary->plan, false, &boundary->notices, &error))
        boundary_fail(boundary, error.message);
    if (boundary->notices.count == before)
        return;
    boundary->files_set_aside += boundary->notices.count - before;
    if (boundary->files_set_aside > MAX_FILES_SET_ASIDE)
        boundary_fail(boundary, "a command kept changing control files");
    boundary->changed(boundary->data);
}

/* True when a control had lapsed. With `warn`, the user hears of each. */
static bool restore_controls(struct boundary *boundary, bool warn)
{
    AUTO(strings) restored = {0};
    AUTO(error) error = {0};
    const struct backend *backend = boundary->backend;
    if (boundary->state != BOUNDARY_OPEN || !backend->verify)
        return false;
    if (!backend->verify(&boundary->plan, boundary->inside, &restored, &error))
        boundary_fail(boundary, error.message);
    for (size_t i = 0; warn && i < restored.count; i++) {
        strings_format(&boundary->notices,
                       "%s was replaced while confined commands ran, which left it unprotected for "
                       "a moment. Check that it holds only what you put there.",
                       restored.items[i]);
        boundary->changed(boundary->data);
    }
    return restored.count > 0;
}

/* A repository that a command made cannot be refused, as `git init` must work, so it is announced.
 */
static void receive_repository(struct boundary *boundary, const char *git_dir)
{
    strings_format(&boundary->notices,
                   "%s is a new repository. If a command made it, read its config and hooks before "
                   "you run git there.",
                   git_dir);
    AUTO_FREE char *alternates = path_join(git_dir, GIT_ALTERNATES);
    guard_set_aside(&boundary->plan, alternates, "a list of other repositories to read",
                    &boundary->notices);
}

static bool survey(struct boundary *boundary, bool after_commands, struct error *error)
{
    struct plan *plan = &boundary->plan;
    size_t repositories = plan->repositories.count;
    size_t warnings = plan->warnings.count;
    plan->rereads_index = after_commands;
    bool surveyed =
        plan->policy.mode == SANDBOX_OFF || controls_survey(plan, boundary->busy, error);
    for (size_t i = repositories; boundary->unsurveyed && i < plan->repositories.count; i++)
        receive_repository(boundary, plan->repositories.items[i]);
    for (size_t i = warnings; i < plan->warnings.count; i++)
        strings_add(&boundary->notices, plan->warnings.items[i]);
    if (boundary->notices.count)
        boundary->changed(boundary->data);
    boundary->unsurveyed = boundary->busy;
    return surveyed;
}

static void renew_controls(struct boundary *boundary)
{
    AUTO(error) error = {0};
    if (!survey(boundary, false, &error))
        boundary_fail(boundary, error.message);
    restore_controls(boundary, false);
}

static void check_controls(void *data)
{
    struct boundary *boundary = data;
    sweep(boundary);
    /* A config that the host has rewritten may name new hooks, or a new submodule. */
    if (boundary->busy && restore_controls(boundary, true) && boundary->state == BOUNDARY_OPEN) {
        renew_controls(boundary);
        guard_start(&boundary->guard, boundary->loop, &boundary->plan, check_controls, boundary);
    }
}

static bool supervisor_is_alive(const struct boundary *boundary)
{
    return poll(&(struct pollfd){.fd = boundary->control, .events = POLLIN}, 1, 0) <= 0;
}

static void hold_copies(struct boundary *boundary)
{
    AUTO(error) error = {0};
    AUTO_FREE char *directory = path_parent(boundary->storage);
    if (!copies_hold(&boundary->copies, &boundary->plan, directory, &boundary->notices, &error))
        boundary_fail(boundary, error.message);
    if (boundary->notices.count)
        boundary->changed(boundary->data);
}

bool boundary_prepare(struct boundary *boundary)
{
    const struct backend *backend = boundary->backend;
    if (!supervisor_is_alive(boundary))
        on_supervisor_end(boundary);
    if (boundary->mirror)
        return boundary->state == BOUNDARY_OPEN;
    check_controls(boundary);
    renew_controls(boundary);
    AUTO_FREE char *controls = backend->verify ? NULL : list_controls(&boundary->plan);
    boundary->outdated =
        controls && !backend->screen && !text_equal(controls, boundary->launched_controls);
    if (boundary->outdated)
        boundary->changed(boundary->data);
    else if (backend->takes_changes_back && boundary->plan.controls.count &&
             boundary->state == BOUNDARY_OPEN)
        hold_copies(boundary);
    return boundary->state == BOUNDARY_OPEN && !boundary->outdated;
}

bool boundary_spawn(struct boundary *boundary, const int fds[4])
{
    const struct message spawn = {MESSAGE_SPAWN, limits_are_set(&boundary->limits.wanted)};
    if (!message_send(boundary->control, spawn, fds, 4)) {
        boundary_fail(boundary,
                      errno == EAGAIN ? "its supervisor stalled" : "its supervisor ended");
        return false;
    }
    /* Nothing that runs there can touch the project's controls. */
    if (boundary->mirror)
        return true;
    if (!boundary->busy)
        boundary->busy_since_ms = clock_ms();
    boundary->busy = boundary->unsurveyed = true;
    guard_start(&boundary->guard, boundary->loop, &boundary->plan, check_controls, boundary);
    return true;
}

int boundary_socket(struct boundary *boundary, int family)
{
    int ends[2];
    if (!os_socket_pair(ends))
        return -1;
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    struct message answer;
    int fds[PROTOCOL_MAX_FDS] = {-1, -1, -1, -1};
    bool asked =
        message_send(boundary->control, (struct message){MESSAGE_SOCKET, family}, &theirs, 1);
    fd_close(&theirs);
    if (asked && poll(&(struct pollfd){.fd = ours, .events = POLLIN}, 1, CLOSE_TIMEOUT_MS) > 0)
        message_receive(ours, &answer, fds);
    for (size_t i = 1; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    return fds[0];
}

void boundary_review(struct boundary *boundary, bool busy)
{
    if (boundary->state != BOUNDARY_OPEN)
        return;
    check_controls(boundary);
    /* A broken boundary stays busy, so that closing it makes the last check. */
    if (busy || !boundary->busy || boundary->state != BOUNDARY_OPEN)
        return;
    boundary->busy = false;
    copies_release(&boundary->copies);
    guard_pause(&boundary->guard);
    if (clock_ms() - boundary->busy_since_ms >= WORTH_A_SURVEY_MS)
        survey(boundary, true, NULL);
}

void boundary_close(struct boundary *boundary)
{
    AUTO(error) error = {0};
    AUTO_FREE char *log = end_processes(boundary);
    if (*log && boundary->backend->is_engine)
        strings_add(&boundary->notices, log);
    bool put_back = !boundary->busy ||
                    copies_check(&boundary->copies, &boundary->plan, &boundary->notices, &error);
    copies_release(&boundary->copies);
    if ((boundary->busy && boundary->plan.controls.count &&
         !guard_sweep(&boundary->plan, true, &boundary->notices, &error)) ||
        !put_back)
        strings_format(&boundary->notices, "Look at the project before you run git in it: %s.",
                       error.message);
    boundary->busy = false;
    if (boundary->unsurveyed)
        survey(boundary, true, NULL);
    guard_release(&boundary->guard);
}

void boundary_free(struct boundary *boundary)
{
    boundary_close(boundary);
    limits_release(&boundary->limits);
    plan_release(&boundary->plan);
    free(boundary->launched_controls);
    free(boundary->details);
    if (boundary->mirror)
        directory_remove_tree(AT_FDCWD, boundary->mirror);
    free(boundary->mirror);
    strings_release(&boundary->variables);
    strings_release(&boundary->notices);
    error_release(&boundary->error);
    free(boundary);
}
