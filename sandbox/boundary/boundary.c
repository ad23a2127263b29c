#include "sandbox/boundary/boundary.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/directory.h"
#include "base/text.h"
#include "sandbox/backends/refusals.h"
#include "sandbox/boundary/home_links.h"
#include "sandbox/boundary/mount_points.h"
#include "sandbox/boundary/request.h"
#include "sandbox/boundary/tool_store.h"
#include "sandbox/plan/check.h"
#include "sandbox/plan/edit.h"

enum {
    MAX_ATTEMPTS = 5
};

/* The host may change the project between a survey and the check, so a refusal gets a new survey.
 */
static bool check_plan(struct boundary *boundary, struct error *error)
{
    struct protection *protection = &boundary->protection;
    request_drop_keys(boundary->host, &boundary->plan.environment);
    for (int attempt = 1; !plan_check(&boundary->plan, &boundary->policy, boundary->host, error);
         attempt++) {
        if (attempt == MAX_ATTEMPTS || !protection_sweep(protection, error) ||
            !protection_survey(protection, error))
            return false;
    }
    replace_text(&boundary->checked_controls, protection_fingerprint(protection));
    return true;
}

static bool launch(struct boundary *boundary, struct error *error)
{
    const struct plan *plan = &boundary->plan;
    const struct launch launch = {plan, .lacking = boundary->lacking,
                                  .conversation = boundary->conversation};
    boundary->attempts++;
    protection_prepare(&boundary->protection);
    if (plan->layout != boundary->backend->layout || plan->lane != boundary->lane ||
        plan->shares_temporary != boundary->backend->shares_temporary)
        return error_set(error, "the plan is for another backend or lane");
    return check_plan(boundary, error) && mount_points_prepare(plan, error) &&
           home_links_make(plan, error) && launcher_start(&boundary->launcher, launch, error) &&
           (protection_make_copies(&boundary->protection) || check_plan(boundary, error));
}

void boundary_open(struct boundary *boundary)
{
    const struct policy *policy = &boundary->policy;
    AUTO(error) error = {0};
    const struct backend *backend = backend_for(policy, &error);
    boundary->backend = boundary->launcher.backend = backend;
    boundary->state = BOUNDARY_OPENING;
    if (!backend || !backend_check(backend, policy, &error) ||
        (policy->mode != SANDBOX_OFF && !limits_open(&boundary->limits, &policy->limits,
                                                     backend->layout == LAYOUT_MOUNTED, &error)) ||
        !launch(boundary, &error))
        boundary_close(boundary, error.message);
}

static void on_hello(struct boundary *boundary)
{
    const struct backend *backend = boundary->backend;
    if (backend->verify &&
        !backend->verify(&boundary->plan, boundary->launcher.inside, NULL, &boundary->retry)) {
        launcher_stop(&boundary->launcher);
        return;
    }
    if (backend->has_own_files)
        boundary->records =
            xformat("%s/remote-%ld", boundary->plan.storage, (long)boundary->launcher.pid);
    tool_store_refresh(&boundary->plan);
    boundary->state = BOUNDARY_OPEN;
    boundary->has_opened = true;
    boundary->protection.process = boundary->launcher.pid;
}

static void on_failed_attempt(struct boundary *boundary, const char *log)
{
    const struct backend *backend = boundary->backend;
    AUTO(error) error = {take_text(&boundary->retry.message)};
    bool may_work = error.message || (backend->adapt && backend->adapt(log, &boundary->lacking));
    /* Where dgc may not join the boundary to mount, the backend must mount as it starts. */
    if (error.message && boundary->attempts > 1)
        boundary->plan.mounts_late = false;
    if (!error.message)
        backend_explain(backend, log, &error);
    if (!may_work || boundary->attempts == MAX_ATTEMPTS ||
        !protection_survey(&boundary->protection, &error) || !launch(boundary, &error))
        boundary_close(boundary, error.message);
}

static void on_closed(struct boundary *boundary, const char *log)
{
    if (*log && boundary->backend->has_driver)
        strings_add(&boundary->notices, log);
    protection_close(&boundary->protection);
    boundary->state = BOUNDARY_CLOSED;
}

static void on_launcher_event(void *data, enum launcher_event event, const char *text)
{
    struct boundary *boundary = data;
    if (event == LAUNCHER_HELLO)
        on_hello(boundary);
    else if (event == LAUNCHER_NOTICE)
        strings_add(&boundary->notices, text);
    else if (event == LAUNCHER_FAULT)
        boundary_close(boundary, text);
    else if (boundary->state == BOUNDARY_OPENING)
        on_failed_attempt(boundary, text);
    else
        on_closed(boundary, text);
    boundary->changed(boundary->data);
}

struct boundary *boundary_new(struct loop *loop, const struct host *host,
                              const struct policy *policy, enum lane lane, watch_callback *changed,
                              void *data)
{
    struct boundary *boundary = xcalloc(1, sizeof(*boundary));
    *boundary = (struct boundary){.host = host, .lane = lane, .changed = changed, .data = data};
    policy_copy(&boundary->policy, policy);
    boundary->launcher =
        (struct launcher){loop,         .heard = on_launcher_event, .data = boundary, .control = -1,
                          .log_fd = -1, .inside = {-1, -1}};
    boundary->protection =
        (struct protection){&boundary->plan, &boundary->notices, .policy = &boundary->policy};
    return boundary;
}

/* Has the backend put back each control that does not hold inside, and lists those in `restored`.
 */
static bool restore_controls(struct boundary *boundary, struct strings *restored,
                             struct error *error)
{
    return !boundary->backend->verify ||
           boundary->backend->verify(protection_plan_to_verify(&boundary->protection),
                                     boundary->launcher.inside, restored, error);
}

/* A survey that finds no change needs no check, unless it may have missed a path that the user
 * listed. */
static bool renew_controls(struct boundary *boundary, struct error *error)
{
    const struct backend *backend = boundary->backend;
    if (!protection_refresh(&boundary->protection, error))
        return false;
    AUTO_FREE char *controls = protection_fingerprint(&boundary->protection);
    AUTO_FREE char *before = xstrdup(boundary->checked_controls);
    bool needs_check =
        !text_equal(controls, before) || !protection_keeps_listed_paths(&boundary->protection);
    /* The host may have moved what the plan shows. Running jobs gain nothing by that, so they go
     * on. */
    if ((needs_check && !check_plan(boundary, NULL)) ||
        (!backend->verify && !backend->judge && !text_equal(boundary->checked_controls, before)))
        boundary->outdated = true;
    AUTO(strings) restored = {0};
    return restore_controls(boundary, &restored, error);
}

static void inspect_controls(void *data)
{
    struct boundary *boundary = data;
    AUTO(strings) restored = {0};
    AUTO(error) error = {0};
    if (boundary->state != BOUNDARY_OPEN || !boundary->protection.busy)
        return;
    bool hold = protection_sweep(&boundary->protection, &error) &&
                restore_controls(boundary, &restored, &error);
    protection_warn_of_gap(&boundary->protection, &restored);
    /* A config that the host has rewritten may name new hooks, or a new submodule. */
    bool renews = restored.count || protection_needs_survey(&boundary->protection);
    if (!hold || (renews && !renew_controls(boundary, &error)))
        boundary_close(boundary, error.message);
    else if (renews)
        protection_begin(&boundary->protection, boundary->launcher.loop, inspect_controls,
                         boundary);
    if (boundary->notices.count)
        boundary->changed(boundary->data);
}

/* Returns false when the boundary can no longer run a command. */
static bool prepare_controls(struct boundary *boundary)
{
    AUTO(error) error = {0};
    inspect_controls(boundary);
    boundary->outdated =
        boundary->outdated || protection_covers_have_changed(&boundary->protection);
    if (boundary->state == BOUNDARY_OPEN &&
        (!renew_controls(boundary, &error) ||
         (boundary->backend->takes_changes_back && !boundary->outdated &&
          !protection_hold_backups(&boundary->protection, &error))))
        boundary_close(boundary, error.message);
    if (boundary->notices.count || boundary->outdated)
        boundary->changed(boundary->data);
    return boundary->state == BOUNDARY_OPEN && !boundary->outdated;
}

bool boundary_start_job(struct boundary *boundary, const struct policy *policy,
                        const struct job_spec *spec, const int ends[2], struct buffer *request,
                        struct error *error)
{
    const struct backend *backend = boundary->backend;
    const struct launcher *launcher = &boundary->launcher;
    const char *fault = NULL;
    if (spec->lane != LANE_OUTSIDE && !policy_equal(policy, &boundary->policy))
        return error_set(error, "the boundary is for other settings");
    boundary->protection.policy = policy;
    /* The reaper forks while the controls are checked. Without a request, it runs nothing and ends.
     */
    bool is_asked = request_reaper(launcher, &boundary->limits, spec, ends, &fault, error);
    if (fault)
        boundary_close(boundary, fault);
    /* Nothing that runs on a copy of the project can touch its controls. */
    if (!is_asked ||
        !(backend->has_own_files ? backend->is_ready(boundary->records, error)
                                 : prepare_controls(boundary)) ||
        !request_compose(&boundary->plan, &boundary->variables, spec, request, error))
        return false;
    if (!backend->has_own_files)
        protection_begin(&boundary->protection, launcher->loop, inspect_controls, boundary);
    boundary->has_run = true;
    return true;
}

void boundary_review(struct boundary *boundary, bool busy)
{
    inspect_controls(boundary);
    /* A closing boundary stays busy, so that its end brings the last sweep. */
    if (!busy && boundary->state == BOUNDARY_OPEN)
        protection_end(&boundary->protection);
}

void boundary_close(struct boundary *boundary, const char *cause)
{
    if (boundary->state >= BOUNDARY_CLOSING)
        return;
    boundary->state = BOUNDARY_CLOSING;
    boundary->error.message = xstrdup(cause);
    if (boundary->launcher.pid)
        launcher_stop(&boundary->launcher);
    else
        on_closed(boundary, "");
    boundary->changed(boundary->data);
}

void boundary_wait(struct boundary *boundary)
{
    launcher_wait(&boundary->launcher);
}

void boundary_free(struct boundary *boundary)
{
    if (boundary->records)
        directory_remove_tree(AT_FDCWD, boundary->records);
    free(boundary->records);
    free(boundary->checked_controls);
    limits_release(&boundary->limits);
    plan_release(&boundary->plan);
    policy_release(&boundary->policy);
    strings_release(&boundary->variables);
    strings_release(&boundary->notices);
    error_release(&boundary->error);
    error_release(&boundary->retry);
    free(boundary);
}
