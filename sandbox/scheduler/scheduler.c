/*
 * Boundaries and channels only record what happened to them. `settle` acts on it from the loop,
 * so that nothing is freed, and no caller is called, from inside one of their own callbacks.
 */
#include "sandbox/sandbox.h"

#include <stdlib.h>

#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/backend.h"
#include "sandbox/boundary/channel.h"
#include "sandbox/boundary/storage.h"
#include "sandbox/plan/edit.h"
#include "sandbox/planning/git_paths.h"
#include "sandbox/project.h"
#include "sandbox/protect/controls.h"
#include "sandbox/report/log.h"
#include "sandbox/scheduler/scheduler.h"
#include "sandbox/traits.h"

enum {
    MAX_FALSE_STARTS = 3,
    LABEL_LENGTH = 60,
};

static void settle(void *data);

static void on_change(void *data)
{
    struct sandbox *sandbox = data;
    if (!watch_is_active(&sandbox->settling))
        watch_timer(&sandbox->settling, sandbox->loop, 0, settle, sandbox);
}

static bool build_plan(struct sandbox *sandbox, struct plan *plan, enum lane lane,
                       struct error *error)
{
    struct storage *storage = &sandbox->storage[lane];
    if (lane == LANE_OUTSIDE)
        return backend_plan(plan, sandbox->host, &(struct policy){.mode = SANDBOX_OFF}, lane, NULL,
                            error);
    if (sandbox->policy.mode != SANDBOX_OFF &&
        !(host_check_project(sandbox->host, error) &&
          storage_open(storage, sandbox->host, &sandbox->policy, error)))
        return false;
    git_paths_prepare(sandbox->host, &sandbox->policy);
    if (!backend_plan(plan, sandbox->host, &sandbox->policy, lane, storage->path, error))
        return false;
    for (size_t i = 0; i < plan->warnings.count; i++) {
        if (!strings_contain(&sandbox->warnings_given, plan->warnings.items[i])) {
            strings_add(&sandbox->warnings_given, plan->warnings.items[i]);
            sandbox->notice(sandbox->data, plan->warnings.items[i]);
        }
    }
    return true;
}

static bool is_current(const struct sandbox *sandbox, const struct boundary *boundary)
{
    return (boundary->state == BOUNDARY_OPENING || boundary->state == BOUNDARY_OPEN) &&
           !boundary->outdated &&
           (boundary->lane == LANE_OUTSIDE ||
            policy_equal(&boundary->plan.policy, &sandbox->policy));
}

static struct boundary *find_boundary(const struct sandbox *sandbox, enum lane lane)
{
    struct boundary *boundary = sandbox->boundaries;
    while (boundary && !(boundary->lane == lane && is_current(sandbox, boundary)))
        boundary = boundary->next;
    return boundary;
}

static struct boundary *get_boundary(struct sandbox *sandbox, enum lane lane)
{
    struct boundary *boundary = find_boundary(sandbox, lane);
    if (boundary)
        return boundary;
    boundary = boundary_new(sandbox->loop, lane, on_change, sandbox);
    boundary->conversation = sandbox->conversation;
    boundary->next = sandbox->boundaries;
    sandbox->boundaries = boundary;
    AUTO(error) error = {0};
    bool planned = build_plan(sandbox, &boundary->plan, lane, &error);
    boundary->storage = sandbox->storage[lane].path;
    if (planned)
        boundary_open(boundary);
    else
        boundary_fail(boundary, error.message);
    return boundary;
}

static void pass_notices(struct sandbox *sandbox, struct boundary *boundary)
{
    for (size_t i = 0; i < boundary->notices.count; i++)
        sandbox->notice(sandbox->data, boundary->notices.items[i]);
    strings_release(&boundary->notices);
}

static void add_label(struct strings *labels, const char *label)
{
    AUTO_FREE char *start = text_first_line(label, LABEL_LENGTH);
    strings_format(labels, "`%s`", start);
}

/* A job that has not started yet simply waits for the next boundary. */
static void evict(struct channel *channel, const struct boundary *boundary, const char *cause,
                  struct strings *ended)
{
    channel->boundary = NULL;
    if (channel->state == CHANNEL_OPEN) {
        add_label(ended, channel->label ? channel->label : channel->argv.items[0]);
        channel_close(channel, JOB_FAILED, cause);
    } else if (boundary->state == BOUNDARY_FAILED) {
        channel_close(channel, JOB_UNAVAILABLE, boundary->error.message);
    } else if (++channel->false_starts == MAX_FALSE_STARTS) {
        channel_close(channel, JOB_FAILED, cause);
    }
}

/* Without a `reason`, the user is not told which jobs ended. */
static void close_boundary(struct sandbox *sandbox, struct boundary *boundary, const char *reason)
{
    AUTO_FREE char *cause =
        xformat("the sandbox was closed: %s", reason ? reason : "dgc is done with it");
    AUTO(strings) ended = {0};
    for (struct channel *channel = sandbox->channels; channel; channel = channel->next) {
        if (channel->boundary == boundary)
            evict(channel, boundary, cause, &ended);
    }
    struct boundary **link = &sandbox->boundaries;
    while (*link != boundary)
        link = &(*link)->next;
    *link = boundary->next;
    gateway_leave(&sandbox->gateway, boundary);
    boundary_close(boundary);
    if (reason && ended.count) {
        AUTO_FREE char *labels = strings_join(&ended, ", ");
        strings_format(&boundary->notices, "Ended %s, because %s.", labels, cause);
    }
    pass_notices(sandbox, boundary);
    boundary_free(boundary);
}

static bool has_channels(const struct sandbox *sandbox, const struct boundary *boundary,
                         enum channel_state state)
{
    const struct channel *channel = sandbox->channels;
    while (channel && !(channel->boundary == boundary && channel->state == state))
        channel = channel->next;
    return channel != NULL;
}

/* Before a result is delivered, so that whoever acts on it finds the project checked. */
static void settle_boundary(struct sandbox *sandbox, struct boundary *boundary)
{
    bool busy = has_channels(sandbox, boundary, CHANNEL_OPEN);
    boundary_review(boundary, busy);
    pass_notices(sandbox, boundary);
    if (boundary->state == BOUNDARY_FAILED)
        error_set(&sandbox->failure, "%s", boundary->error.message);
    if (boundary->error.message)
        close_boundary(sandbox, boundary, boundary->error.message);
    else if (!busy && !is_current(sandbox, boundary))
        close_boundary(sandbox, boundary, NULL);
    else if (boundary->state == BOUNDARY_OPEN && boundary->lane != LANE_OUTSIDE &&
             is_current(sandbox, boundary))
        error_release(&sandbox->failure);
}

/* Each new boundary adds its mount points to the home. */
static void watch_home(struct sandbox *sandbox, struct boundary *boundary)
{
    if (boundary->has_run || boundary->lane != LANE_COMMANDS ||
        boundary->plan.policy.mode == SANDBOX_OFF)
        return;
    AUTO_FREE char *home = path_join(boundary->storage, STORAGE_HOME);
    home_watch_start(&sandbox->home_watch, home);
    boundary->has_run = true;
}

static bool is_cleared(struct sandbox *sandbox, const struct job_spec *spec, struct error *error)
{
    AUTO_FREE char *reason = NULL;
    return spec->lane == LANE_OUTSIDE || spec->overrules == OBJECTION_DENY ||
           sandbox_judge(sandbox, spec->directory, spec->argv, &reason) <= spec->overrules ||
           error_set(error,
                     "denied by the %s, which is not a security boundary: %s. To allow a place, "
                     "list it in sandbox_write_allow; a target must be named in plain words.",
                     backend_name(&sandbox->policy), reason);
}

static void start_if_ready(struct sandbox *sandbox, struct channel *channel)
{
    if (channel->state != CHANNEL_WAITING)
        return;
    policy_release(&channel->policy);
    channel->policy = (struct policy){sandbox->policy.mode, sandbox->policy.network,
                                      .backend = xstrdup(sandbox->policy.backend)};
    /* Always the current one: the policy may have changed while the job waited. */
    bool shares_guest =
        channel->spec.lane == LANE_HOOKS && traits_of(&sandbox->policy).has_own_files;
    channel->boundary = get_boundary(sandbox, shares_guest ? LANE_COMMANDS : channel->spec.lane);
    if (channel->boundary->state != BOUNDARY_OPEN)
        return;
    AUTO(error) error = {0};
    if (!is_cleared(sandbox, &channel->spec, &error)) {
        channel_close(channel, JOB_FAILED, error.message);
        return;
    }
    gateway_update(&sandbox->gateway);
    watch_home(sandbox, channel->boundary);
    channel_start(channel);
}

static void deliver(const struct sandbox *sandbox, struct channel *channel)
{
    int stop_signal = channel->stop_signal;
    channel->stop_signal = 0;
    if (stop_signal && !channel->has_result && channel->spec.stopped)
        channel->spec.stopped(channel->spec.data, stop_signal);
    if (channel->has_result && !channel->delivered) {
        channel->delivered = true;
        if (channel->label)
            log_command(sandbox->host, &channel->policy, &channel->spec, &channel->result);
        if (channel->spec.finished)
            channel->spec.finished(channel->spec.data, &channel->result);
    }
}

static void settle(void *data)
{
    struct sandbox *sandbox = data;
    for (struct boundary *boundary = sandbox->boundaries, *next = NULL; boundary; boundary = next) {
        next = boundary->next;
        settle_boundary(sandbox, boundary);
    }
    /* A callback may add channels, which go to the end, but only this function removes any. */
    for (struct channel **link = &sandbox->channels; *link;) {
        struct channel *channel = *link;
        if (!channel->boundary || !channel->boundary->error.message)
            start_if_ready(sandbox, channel);
        deliver(sandbox, channel);
        if (channel->state == CHANNEL_CLOSED && channel->delivered) {
            *link = channel->next;
            channel_free(channel);
        } else {
            link = &channel->next;
        }
    }
}

struct sandbox *sandbox_new(struct loop *loop, const struct host *host, const struct policy *policy,
                            sandbox_notice *notice, void *data)
{
    struct sandbox *sandbox = xcalloc(1, sizeof(*sandbox));
    *sandbox = (struct sandbox){.loop = loop, .host = host, .notice = notice, .data = data};
    policy_copy(&sandbox->policy, policy);
    limits_prepare(&policy->limits);
    sandbox->gateway = (struct gateway){
        loop, host, &sandbox->policy, &sandbox->boundaries, notice, .notice_data = data};
    return sandbox;
}

static void forget_plan(struct sandbox *sandbox)
{
    plan_release(&sandbox->plan);
    sandbox->plan.host = NULL;
}

void sandbox_free(struct sandbox *sandbox)
{
    if (!sandbox)
        return;
    while (sandbox->boundaries)
        close_boundary(sandbox, sandbox->boundaries, NULL);
    while (sandbox->channels) {
        struct channel *channel = sandbox->channels;
        sandbox->channels = channel->next;
        /* What still ran is logged as ended with the sandbox. */
        channel_close(channel, JOB_CANCELLED, NULL);
        channel->spec.finished = NULL;
        deliver(sandbox, channel);
        channel_free(channel);
    }
    gateway_release(&sandbox->gateway);
    home_watch_release(&sandbox->home_watch);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        storage_release(&sandbox->storage[lane]);
    watch_stop(&sandbox->settling);
    forget_plan(sandbox);
    policy_release(&sandbox->policy);
    error_release(&sandbox->failure);
    strings_release(&sandbox->warnings_given);
    free(sandbox->conversation);
    free(sandbox);
}

void sandbox_set_policy(struct sandbox *sandbox, const struct policy *policy)
{
    bool tightens = !policy_covers(policy, &sandbox->policy);
    if (!strings_include(&policy->network_allow, &sandbox->policy.network_allow))
        strings_release(&sandbox->gateway.approved);
    policy_release(&sandbox->policy);
    policy_copy(&sandbox->policy, policy);
    forget_plan(sandbox);
    error_release(&sandbox->failure);
    for (struct boundary *boundary = sandbox->boundaries, *next = NULL; boundary; boundary = next) {
        next = boundary->next;
        if (boundary->lane == LANE_OUTSIDE ? tightens
                                           : !policy_covers(policy, &boundary->plan.policy))
            close_boundary(sandbox, boundary, "its rules were tightened");
        else if (traits_of(&boundary->plan.policy).has_own_files && !is_current(sandbox, boundary))
            close_boundary(sandbox, boundary, "its rules were changed");
    }
    gateway_update(&sandbox->gateway);
    on_change(sandbox);
}

const struct policy *sandbox_policy(const struct sandbox *sandbox)
{
    return &sandbox->policy;
}

const struct plan *sandbox_plan(struct sandbox *sandbox, struct error *error)
{
    struct plan *plan = &sandbox->plan;
    bool current = plan->host
                       ? plan->policy.mode == SANDBOX_OFF || controls_survey(plan, false, error)
                       : build_plan(sandbox, plan, LANE_COMMANDS, error);
    if (!current)
        forget_plan(sandbox);
    return current ? plan : NULL;
}

enum objection sandbox_judge(struct sandbox *sandbox, const char *directory, char *const *argv,
                             char **reason)
{
    const struct backend *backend = backend_for(&sandbox->policy, NULL);
    /* Without a plan no boundary opens either, and that gives the cause. */
    const struct plan *plan = backend && backend->judge ? sandbox_plan(sandbox, NULL) : NULL;
    return plan ? backend->judge(plan, directory, argv, reason) : OBJECTION_NONE;
}

void sandbox_probe(struct sandbox *sandbox)
{
    get_boundary(sandbox, LANE_COMMANDS);
}

enum sandbox_health sandbox_health(const struct sandbox *sandbox)
{
    const struct boundary *current = find_boundary(sandbox, LANE_COMMANDS);
    if (current)
        return current->state == BOUNDARY_OPEN ? SANDBOX_WORKING : SANDBOX_STARTING;
    for (const struct boundary *boundary = sandbox->boundaries; boundary;
         boundary = boundary->next) {
        if (boundary->state == BOUNDARY_FAILED)
            return SANDBOX_STARTING;
    }
    return sandbox->failure.message ? SANDBOX_UNAVAILABLE : SANDBOX_UNTRIED;
}

const char *sandbox_failure(const struct sandbox *sandbox)
{
    return sandbox->failure.message ? sandbox->failure.message : "its supervisor ended";
}

bool sandbox_open_terminal(struct sandbox *sandbox, int ends[2], struct error *error)
{
    const struct boundary *boundary = find_boundary(sandbox, LANE_COMMANDS);
    if (!boundary || boundary->state != BOUNDARY_OPEN)
        return error_set(error, "the sandbox is not open");
    return os_open_terminal(boundary->inside.root, ends) ||
           error_system(error, "cannot open a terminal in the sandbox");
}

unsigned sandbox_spawn(struct sandbox *sandbox, const struct job_spec *spec)
{
    struct channel *channel = channel_new(sandbox->loop, spec, on_change, sandbox);
    struct channel **link = &sandbox->channels;
    while (*link)
        link = &(*link)->next;
    *link = channel;
    channel->id = ++sandbox->last_id;
    start_if_ready(sandbox, channel);
    return channel->id;
}

static struct channel *find_channel(const struct sandbox *sandbox, unsigned job)
{
    struct channel *channel = sandbox->channels;
    while (channel && channel->id != job)
        channel = channel->next;
    return channel;
}

void sandbox_order(struct sandbox *sandbox, unsigned job, enum message_type order, int value)
{
    struct channel *channel = find_channel(sandbox, job);
    if (channel)
        channel_order(channel, order, value);
}

void sandbox_cancel(struct sandbox *sandbox, unsigned job)
{
    struct channel *channel = find_channel(sandbox, job);
    if (channel)
        channel_end(channel, JOB_CANCELLED);
}

void sandbox_disown(struct sandbox *sandbox, unsigned job)
{
    struct channel *channel = find_channel(sandbox, job);
    if (channel) {
        channel->spec.finished = NULL;
        channel->spec.stopped = NULL;
    }
}

bool sandbox_job_is_alive(const struct sandbox *sandbox, unsigned job)
{
    const struct channel *channel = find_channel(sandbox, job);
    return channel && channel->state != CHANNEL_CLOSED;
}

void sandbox_set_conversation(struct sandbox *sandbox, const char *id)
{
    replace_text(&sandbox->conversation, xstrdup(id));
    for (struct boundary *boundary = sandbox->boundaries; boundary; boundary = boundary->next)
        boundary->conversation = sandbox->conversation;
}

void sandbox_close(struct sandbox *sandbox, const char *reason)
{
    struct boundary *boundary = find_boundary(sandbox, LANE_COMMANDS);
    if (boundary)
        close_boundary(sandbox, boundary, reason);
}

bool sandbox_remote(const struct sandbox *sandbox, struct remote *remote)
{
    const struct boundary *boundary = find_boundary(sandbox, LANE_COMMANDS);
    if (!boundary || !boundary->mirror || !boundary->details)
        return false;
    *remote = (struct remote){boundary->details, boundary->mirror};
    return true;
}

void sandbox_ask_about_hosts(struct sandbox *sandbox, sandbox_host_question *ask, void *data)
{
    sandbox->gateway.ask = ask;
    sandbox->gateway.ask_data = data;
}

void sandbox_answer_host(struct sandbox *sandbox, const char *place, bool allowed)
{
    gateway_answer(&sandbox->gateway, place, place && allowed);
}

struct strings *sandbox_approved_hosts(struct sandbox *sandbox)
{
    return &sandbox->gateway.approved;
}

void sandbox_take_refusals(struct sandbox *sandbox, struct strings *refusals)
{
    strings_extend(refusals, &sandbox->gateway.refusals);
    strings_release(&sandbox->gateway.refusals);
}

/* The agent's own sandbox has told the user of the same plan already. */
void sandbox_ignore_notice(void *data, const char *text)
{
    (void)data;
    (void)text;
}
