/*
 * Boundaries and channels only record what happened to them. `settle` acts on it from the loop,
 * so that nothing is freed, and no caller is called, from inside one of their own callbacks.
 */
#include "sandbox/scheduler/scheduler.h"

#include "base/path.h"
#include "base/text.h"
#include "sandbox/boundary/tool_store.h"
#include "sandbox/plan/edit.h"
#include "sandbox/planning/git_paths.h"
#include "sandbox/planning/kept_cache.h"
#include "sandbox/planning/recording.h"
#include "sandbox/project.h"
#include "sandbox/project_record.h"
#include "sandbox/protect/controls.h"
#include "sandbox/report/log.h"
#include "sandbox/traits.h"

enum {
    MAX_FALSE_STARTS = 3,
    LABEL_LENGTH = 60,
};

static void settle(void *data);

static void on_change(void *data)
{
    struct scheduler *scheduler = data;
    if (!watch_is_active(&scheduler->settling))
        watch_timer(&scheduler->settling, scheduler->loop, 0, settle, scheduler);
}

static const struct policy *policy_of(const struct scheduler *scheduler, enum lane lane)
{
    static const struct policy unconfined = {.mode = SANDBOX_OFF};
    return lane == LANE_OUTSIDE ? &unconfined : &scheduler->policy;
}

static void use_cache(struct scheduler *scheduler)
{
    const struct backend *backend = backend_for(&scheduler->policy, NULL);
    AUTO(strings) notices = {0};
    if (backend && kept_cache_is_wanted(&scheduler->policy, backend->layout))
        cache_use_begin(&scheduler->cache, scheduler->host, &notices);
    for (size_t i = 0; i < notices.count; i++)
        scheduler->notice(scheduler->data, notices.items[i]);
}

static bool build_plan(struct scheduler *scheduler, struct plan *plan, enum lane lane,
                       struct error *error)
{
    const struct host *host = scheduler->host;
    const struct policy *policy = policy_of(scheduler, lane);
    struct storage *storage = &scheduler->storage[lane];
    if (policy->mode != SANDBOX_OFF &&
        !(host_check_project(host, error) && storage_open(storage, host, policy, error)))
        return false;
    if (lane == LANE_COMMANDS)
        use_cache(scheduler);
    git_paths_prepare(host, policy);
    if (!backend_plan(plan, host, policy, lane, storage->path, error) ||
        !recording_add_plan(plan, error) || !tool_store_prepare(plan, error))
        return false;
    survey_memory_of(plan)->watcher = &scheduler->watcher;
    for (size_t i = 0; i < plan->warnings.count; i++) {
        if (!strings_contain(&scheduler->warnings_given, plan->warnings.items[i])) {
            strings_add(&scheduler->warnings_given, plan->warnings.items[i]);
            scheduler->notice(scheduler->data, plan->warnings.items[i]);
        }
    }
    return true;
}

static void forget_plan(struct scheduler *scheduler)
{
    plan_release(&scheduler->plan);
    scheduler->plan.host = NULL;
}

/*
 * Watching costs more than it saves for one command, or for the few that git runs for a task. So it
 * starts when a plan is used a second time.
 */
static void start_watching(struct scheduler *scheduler, const struct plan *plan)
{
    if (plan->policy.mode != SANDBOX_OFF && !scheduler->host->scratch)
        watcher_start(&scheduler->watcher);
}

static bool renew_plan(struct scheduler *scheduler, struct plan *plan, struct error *error)
{
    start_watching(scheduler, plan);
    return plan->policy.mode == SANDBOX_OFF || controls_are_current(plan, false) ||
           controls_survey(plan, false, error);
}

const struct plan *scheduler_plan(struct scheduler *scheduler, struct error *error)
{
    struct plan *plan = &scheduler->plan;
    bool current = plan->host ? renew_plan(scheduler, plan, error)
                              : build_plan(scheduler, plan, LANE_COMMANDS, error);
    if (!current)
        forget_plan(scheduler);
    return current ? plan : NULL;
}

enum objection scheduler_judge(struct scheduler *scheduler, const char *directory,
                               char *const *argv, char **reason)
{
    const struct backend *backend = backend_for(&scheduler->policy, NULL);
    /* Without a plan no boundary runs a command either, and that failure gives the cause. */
    const struct plan *plan = backend && backend->judge ? scheduler_plan(scheduler, NULL) : NULL;
    return plan ? backend->judge(plan, directory, argv, reason) : OBJECTION_NONE;
}

static bool has_current_policy(const struct scheduler *scheduler, const struct boundary *boundary)
{
    return policy_equal(&boundary->policy, policy_of(scheduler, boundary->lane));
}

static bool is_current(const struct scheduler *scheduler, const struct boundary *boundary)
{
    return boundary->state < BOUNDARY_CLOSING && !boundary->outdated &&
           has_current_policy(scheduler, boundary);
}

struct boundary *scheduler_find_boundary(const struct scheduler *scheduler, enum lane lane)
{
    struct boundary *boundary = scheduler->boundaries;
    while (boundary && !(boundary->lane == lane && is_current(scheduler, boundary)))
        boundary = boundary->next;
    return boundary;
}

/* A new boundary waits for those that are closing. Its plan would otherwise take what their
 * commands left for the user's, and its driver could claim a guest that another is still removing.
 */
static void open_if_free(struct scheduler *scheduler, struct boundary *boundary)
{
    for (const struct boundary *other = scheduler->boundaries; other; other = other->next) {
        if (other->state == BOUNDARY_CLOSING)
            return;
    }
    if (boundary->state != BOUNDARY_NEW)
        return;
    AUTO(error) error = {0};
    boundary->conversation = scheduler->conversation;
    if (build_plan(scheduler, &boundary->plan, boundary->lane, &error))
        boundary_open(boundary);
    else
        boundary_close(boundary, error.message);
}

struct boundary *scheduler_get_boundary(struct scheduler *scheduler, enum lane lane)
{
    struct boundary *boundary = scheduler_find_boundary(scheduler, lane);
    if (boundary)
        return boundary;
    boundary = boundary_new(scheduler->loop, scheduler->host, policy_of(scheduler, lane), lane,
                            on_change, scheduler);
    boundary->next = scheduler->boundaries;
    scheduler->boundaries = boundary;
    open_if_free(scheduler, boundary);
    return boundary;
}

/* The caller frees the result. */
static char *describe_closing(const struct boundary *boundary)
{
    const char *reason = boundary->error.message;
    return xformat("the sandbox was closed: %s", reason ? reason : "dgc is done with it");
}

/* The user is told which jobs ended only if the boundary closes for a reason. */
static void end_running_jobs(struct scheduler *scheduler, struct boundary *boundary)
{
    AUTO_FREE char *cause = describe_closing(boundary);
    AUTO(strings) ended = {0};
    for (struct channel *channel = scheduler->channels; channel; channel = channel->next) {
        if (channel->boundary != boundary || channel->state != CHANNEL_OPEN)
            continue;
        AUTO_FREE char *label =
            text_first_line(channel->label ? channel->label : channel->argv.items[0], LABEL_LENGTH);
        strings_format(&ended, "`%s`", label);
        channel_close(channel, JOB_FAILED, cause);
    }
    AUTO_FREE char *labels = strings_join(&ended, ", ");
    if (boundary->error.message && ended.count)
        strings_format(&boundary->notices, "Ended %s, because %s.", labels, cause);
    gateway_leave(&scheduler->gateway, boundary);
}

static void pass_notices(struct scheduler *scheduler, struct boundary *boundary)
{
    for (size_t i = 0; i < boundary->notices.count; i++)
        scheduler->notice(scheduler->data, boundary->notices.items[i]);
    strings_release(&boundary->notices);
}

/* Frees a closed boundary. A job that has not started waits for the next, unless none can open. */
static void remove_boundary(struct scheduler *scheduler, struct boundary *boundary)
{
    const char *failure = boundary->has_opened || !has_current_policy(scheduler, boundary)
                              ? NULL
                              : boundary->error.message;
    AUTO_FREE char *cause = describe_closing(boundary);
    if (failure)
        error_set(&scheduler->failure, "%s", failure);
    for (struct channel *channel = scheduler->channels; channel; channel = channel->next) {
        if (channel->boundary != boundary)
            continue;
        channel->boundary = NULL;
        if (channel->state == CHANNEL_WAITING && failure)
            channel_close(channel, JOB_UNAVAILABLE, failure);
        else if (channel->state == CHANNEL_WAITING && ++channel->false_starts == MAX_FALSE_STARTS)
            channel_close(channel, JOB_FAILED, cause);
    }
    struct boundary **link = &scheduler->boundaries;
    while (*link != boundary)
        link = &(*link)->next;
    *link = boundary->next;
    pass_notices(scheduler, boundary);
    boundary_free(boundary);
}

static void close_and_wait(struct scheduler *scheduler, struct boundary *boundary,
                           const char *reason)
{
    boundary_close(boundary, reason);
    end_running_jobs(scheduler, boundary);
    protection_catch_up(&boundary->protection);
    boundary_wait(boundary);
    remove_boundary(scheduler, boundary);
}

static bool is_busy(const struct scheduler *scheduler, const struct boundary *boundary)
{
    const struct channel *channel = scheduler->channels;
    while (channel && !(channel->boundary == boundary && channel->state == CHANNEL_OPEN))
        channel = channel->next;
    return channel != NULL;
}

static bool has_undelivered_result(const struct scheduler *scheduler,
                                   const struct boundary *boundary)
{
    const struct channel *channel = scheduler->channels;
    while (channel &&
           !(channel->boundary == boundary && channel->has_result && !channel->delivered))
        channel = channel->next;
    return channel != NULL;
}

static void settle_boundary(struct scheduler *scheduler, struct boundary *boundary)
{
    bool busy = is_busy(scheduler, boundary);
    boundary->protection.has_result = !busy || has_undelivered_result(scheduler, boundary);
    boundary->protection.has_no_process = !busy;
    boundary_review(boundary, busy);
    if (!busy && !is_current(scheduler, boundary))
        boundary_close(boundary, NULL);
    if (boundary->state < BOUNDARY_CLOSING)
        pass_notices(scheduler, boundary);
    else
        end_running_jobs(scheduler, boundary);
    if (boundary->state == BOUNDARY_CLOSED)
        remove_boundary(scheduler, boundary);
    else if (boundary->state == BOUNDARY_OPEN && boundary->lane != LANE_OUTSIDE &&
             is_current(scheduler, boundary))
        error_release(&scheduler->failure);
}

static bool is_cleared(struct scheduler *scheduler, const struct job_spec *spec,
                       struct error *error)
{
    AUTO_FREE char *reason = NULL;
    return spec->lane == LANE_OUTSIDE || spec->overrules == OBJECTION_DENY ||
           scheduler_judge(scheduler, spec->directory, spec->argv, &reason) <= spec->overrules ||
           error_set(error,
                     "denied by the %s, which is not a security boundary: %s. To allow a place, "
                     "use /sandbox allow write PATH; a target must be named in plain words.",
                     backend_name(&scheduler->policy), reason);
}

static void start_if_ready(struct scheduler *scheduler, struct channel *channel)
{
    const struct policy *policy = &scheduler->policy;
    /* A job whose boundary has failed stays with it, to learn whether another is worth trying. */
    if (channel->state != CHANNEL_WAITING ||
        (channel->boundary && channel->boundary->error.message))
        return;
    policy_release(&channel->policy);
    channel->policy =
        (struct policy){policy->mode, policy->network, .backend = xstrdup(policy->backend)};
    /* There is only one copy of the project, so hooks share it with commands. */
    bool shares = channel->spec.lane == LANE_HOOKS && traits_of(policy).has_own_files;
    enum lane lane = shares ? LANE_COMMANDS : channel->spec.lane;
    struct boundary *boundary = channel->boundary = scheduler_get_boundary(scheduler, lane);
    if (boundary->state != BOUNDARY_OPEN)
        return;
    AUTO(error) error = {0};
    if (!is_cleared(scheduler, &channel->spec, &error)) {
        channel_close(channel, JOB_FAILED, error.message);
        return;
    }
    gateway_update(&scheduler->gateway);
    if (!services_prepare(&scheduler->services, &boundary->plan, &error))
        scheduler->notice(scheduler->data, error.message);
    /* Each new boundary adds its mount points to the home, which no command has written. */
    if (!boundary->has_run && lane == LANE_COMMANDS && policy->mode != SANDBOX_OFF) {
        AUTO_FREE char *home = path_join(boundary->plan.storage, STORAGE_HOME);
        home_watch_start(&scheduler->home_watch, home);
    }
    if (boundary->has_run)
        start_watching(scheduler, &boundary->plan);
    channel_start(channel, policy);
    admission_review(&scheduler->gateway.admission);
}

/* A result waits for the end of a closing boundary, so that its owner finds the project checked. */
static void deliver(const struct scheduler *scheduler, struct channel *channel)
{
    int stop_signal = channel->stop_signal;
    channel->stop_signal = 0;
    if (stop_signal && !channel->has_result && channel->spec.stopped)
        channel->spec.stopped(channel->spec.data, stop_signal);
    if (!channel->has_result || channel->delivered || channel_awaits_boundary(channel))
        return;
    channel->delivered = true;
    if (channel->label)
        log_command(scheduler->host, &channel->policy, &channel->spec, &channel->result);
    if (channel->spec.finished)
        channel->spec.finished(channel->spec.data, &channel->result);
}

static void settle(void *data)
{
    struct scheduler *scheduler = data;
    for (struct boundary *boundary = scheduler->boundaries, *next = NULL; boundary;
         boundary = next) {
        next = boundary->next;
        settle_boundary(scheduler, boundary);
    }
    for (struct boundary *boundary = scheduler->boundaries; boundary; boundary = boundary->next)
        open_if_free(scheduler, boundary);
    /* This comes before the results, whose notes name the hosts that got no answer. */
    admission_review(&scheduler->gateway.admission);
    /* A callback may add channels, which go to the end, but only this function removes any. */
    for (struct channel **link = &scheduler->channels; *link;) {
        struct channel *channel = *link;
        start_if_ready(scheduler, channel);
        deliver(scheduler, channel);
        if (channel->state == CHANNEL_CLOSED && channel->delivered &&
            !channel_awaits_boundary(channel)) {
            *link = channel->next;
            channel_free(channel);
        } else {
            link = &channel->next;
        }
    }
}

struct channel *scheduler_spawn(struct scheduler *scheduler, const struct job_spec *spec)
{
    struct channel *channel = channel_new(scheduler->loop, spec, on_change, scheduler);
    struct channel **link = &scheduler->channels;
    while (*link)
        link = &(*link)->next;
    *link = channel;
    channel->id = ++scheduler->last_id;
    for (struct boundary *boundary = scheduler->boundaries; boundary && !scheduler->expects_job;
         boundary = boundary->next)
        protection_note_job(&boundary->protection);
    scheduler->expects_job = false;
    start_if_ready(scheduler, channel);
    return channel;
}

/* A command that waits for its boundary was allowed for that one, and not for a more open one. */
static void refuse_waiting_commands(struct scheduler *scheduler, const struct policy *policy)
{
    const struct policy *old = &scheduler->policy;
    bool opens = policy->mode < old->mode || policy->network > old->network ||
                 policy->localhost > old->localhost || !text_equal(policy->backend, old->backend) ||
                 !strings_include(&old->socket_allow, &policy->socket_allow);
    for (struct channel *channel = scheduler->channels; channel; channel = channel->next) {
        if (opens && channel->state == CHANNEL_WAITING && channel->spec.lane == LANE_COMMANDS)
            channel_close(channel, JOB_FAILED,
                          "not run: the sandbox was changed before it started; try again");
    }
}

void scheduler_set_policy(struct scheduler *scheduler, const struct policy *policy)
{
    bool tightens = !policy_covers(policy, &scheduler->policy);
    bool drops_host = !strings_include(&policy->network_allow, &scheduler->policy.network_allow);
    refuse_waiting_commands(scheduler, policy);
    services_change_policy(&scheduler->services, policy);
    policy_release(&scheduler->policy);
    policy_copy(&scheduler->policy, policy);
    forget_plan(scheduler);
    error_release(&scheduler->failure);
    for (struct boundary *boundary = scheduler->boundaries, *next = NULL; boundary;
         boundary = next) {
        next = boundary->next;
        protection_note_policy(&boundary->protection);
        bool has_more_rights =
            boundary->lane == LANE_OUTSIDE ? tightens : !policy_covers(policy, &boundary->policy);
        /* Two copies of the project would drift apart, so one never outlasts its policy. */
        bool is_second_copy =
            traits_of(&boundary->policy).has_own_files && !has_current_policy(scheduler, boundary);
        if (has_more_rights && boundary->has_opened)
            close_and_wait(scheduler, boundary, "its rules were tightened");
        else if (has_more_rights || is_second_copy)
            boundary_close(boundary, "its rules were changed");
    }
    if (tightens || drops_host)
        gateway_revoke(&scheduler->gateway);
    gateway_update(&scheduler->gateway);
    on_change(scheduler);
}

void scheduler_end_jobs(struct scheduler *scheduler, const char *reason)
{
    for (struct boundary *boundary = scheduler->boundaries, *next = NULL; boundary;
         boundary = next) {
        next = boundary->next;
        if (boundary->policy.mode != SANDBOX_OFF && boundary->protection.busy)
            close_and_wait(scheduler, boundary, reason);
    }
    on_change(scheduler);
}

void scheduler_init(struct scheduler *scheduler, struct loop *loop, const struct host *host,
                    const struct policy *policy, sandbox_notice *notice, void *data)
{
    *scheduler = (struct scheduler){.loop = loop, .host = host, .notice = notice, .data = data};
    scheduler->record = host->parent || host->scratch ? -1 : project_record_hold(host);
    policy_copy(&scheduler->policy, policy);
    limits_prepare(&policy->limits);
    scheduler->gateway = (struct gateway){
        loop, host, &scheduler->policy, &scheduler->boundaries, notice, .notice_data = data};
    scheduler->gateway.admission =
        (struct admission){host, &scheduler->policy, &scheduler->channels,
                           .connections = &scheduler->gateway.connections};
    scheduler->home_watch.watcher = &scheduler->watcher;
    scheduler->services =
        (struct services){loop, host, &scheduler->policy, .watcher = &scheduler->watcher};
}

void scheduler_release(struct scheduler *scheduler)
{
    while (scheduler->boundaries)
        close_and_wait(scheduler, scheduler->boundaries, NULL);
    while (scheduler->channels) {
        struct channel *channel = scheduler->channels;
        scheduler->channels = channel->next;
        /* What still ran is logged as ended with the sandbox. */
        channel_close(channel, JOB_CANCELLED, NULL);
        channel->spec.finished = NULL;
        deliver(scheduler, channel);
        channel_free(channel);
    }
    services_release(&scheduler->services);
    gateway_release(&scheduler->gateway);
    home_watch_release(&scheduler->home_watch);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        storage_release(&scheduler->storage[lane]);
    cache_use_release(&scheduler->cache);
    fd_close(&scheduler->record);
    watch_stop(&scheduler->settling);
    forget_plan(scheduler);
    watcher_release(&scheduler->watcher);
    policy_release(&scheduler->policy);
    error_release(&scheduler->failure);
    strings_release(&scheduler->warnings_given);
    free_pointer(&scheduler->conversation);
}
