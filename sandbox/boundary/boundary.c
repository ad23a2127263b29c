#include "sandbox/boundary/boundary.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/boundary/launcher.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/edit.h"
#include "sandbox/protect/controls.h"
#include "sandbox/protect/sweep.h"
#include "sandbox/supervisor/protocol.h"

enum {
    ANSWER_TIMEOUT_MS = 2000,
    /* After a shorter command the survey waits for the next one, or for the close. */
    WORTH_A_SURVEY_MS = 10,
    /* A command that plants files in a loop would otherwise fill the project and the screen. */
    MAX_FILES_SET_ASIDE = 16,
};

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

static void sweep(struct boundary *boundary)
{
    AUTO(error) error = {0};
    size_t before = boundary->notices.count;
    if (!boundary->busy || !boundary->plan.controls.count)
        return;
    if (!copies_check(&boundary->copies, &boundary->plan, &boundary->notices, &error) ||
        !sweep_watched(&boundary->plan, false, &boundary->notices, &error))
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
    sweep_set_aside(&boundary->plan, alternates, "a list of other repositories to read",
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

bool boundary_is_alive(struct boundary *boundary)
{
    if (poll(&(struct pollfd){.fd = boundary->control, .events = POLLIN}, 1, 0) > 0)
        launch_on_supervisor_end(boundary);
    return boundary->state == BOUNDARY_OPEN;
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
    if (boundary->mirror)
        return true;
    check_controls(boundary);
    renew_controls(boundary);
    AUTO_FREE char *controls = backend->verify ? NULL : launch_list_controls(&boundary->plan);
    boundary->outdated =
        controls && !backend->judge && !text_equal(controls, boundary->launched_controls);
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
    if (message_send(boundary->control, spawn, fds, 4))
        return true;
    boundary_fail(boundary, errno == EAGAIN ? "its supervisor stalled" : "its supervisor ended");
    return false;
}

void boundary_mark_busy(struct boundary *boundary)
{
    /* Nothing that runs there can touch the project's controls. */
    if (boundary->mirror)
        return;
    if (!boundary->busy)
        boundary->busy_since_ms = clock_ms();
    boundary->busy = boundary->unsurveyed = true;
    guard_start(&boundary->guard, boundary->loop, &boundary->plan, check_controls, boundary);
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
    if (asked && poll(&(struct pollfd){.fd = ours, .events = POLLIN}, 1, ANSWER_TIMEOUT_MS) > 0)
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
    AUTO_FREE char *log = launch_end(boundary);
    if (*log && boundary->backend->has_driver)
        strings_add(&boundary->notices, log);
    bool put_back = !boundary->busy ||
                    copies_check(&boundary->copies, &boundary->plan, &boundary->notices, &error);
    copies_release(&boundary->copies);
    if ((boundary->busy && boundary->plan.controls.count &&
         !sweep_watched(&boundary->plan, true, &boundary->notices, &error)) ||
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
