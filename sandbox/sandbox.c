#include "sandbox/sandbox.h"

#include <stdlib.h>

#include "base/os.h"
#include "base/text.h"
#include "sandbox/report/denial/denial.h"
#include "sandbox/report/explain.h"
#include "sandbox/report/log.h"
#include "sandbox/report/notes.h"
#include "sandbox/report/offers.h"
#include "sandbox/scheduler/new_caller.h"
#include "sandbox/scheduler/scheduler.h"
#include "sandbox/services/remotes/remote_access.h"
#include "sandbox/traits.h"

struct sandbox {
    struct scheduler scheduler;
    bool told_of_signing;
    /* The grant that the last notes proposed, and each that was offered, as its key and subject. */
    struct grant cure;
    struct strings offered;
};

void sandbox_ignore_notice(void *data, const char *text)
{
    (void)data;
    (void)text;
}

struct sandbox *sandbox_new(struct loop *loop, const struct host *host, const struct policy *policy,
                            sandbox_notice *notice, void *data)
{
    struct sandbox *sandbox = xcalloc(1, sizeof(*sandbox));
    scheduler_init(&sandbox->scheduler, loop, host, policy, notice, data);
    return sandbox;
}

void sandbox_free(struct sandbox *sandbox)
{
    if (!sandbox)
        return;
    scheduler_release(&sandbox->scheduler);
    grant_release(&sandbox->cure);
    strings_release(&sandbox->offered);
    free(sandbox);
}

void sandbox_set_policy(struct sandbox *sandbox, const struct policy *policy)
{
    scheduler_set_policy(&sandbox->scheduler, policy);
}

const struct policy *sandbox_policy(const struct sandbox *sandbox)
{
    return &sandbox->scheduler.policy;
}

const struct plan *sandbox_plan(struct sandbox *sandbox, struct error *error)
{
    return scheduler_plan(&sandbox->scheduler, error);
}

enum objection sandbox_judge(struct sandbox *sandbox, const char *directory, char *const *argv,
                             char **reason)
{
    return scheduler_judge(&sandbox->scheduler, directory, argv, reason);
}

void sandbox_probe(struct sandbox *sandbox)
{
    scheduler_get_boundary(&sandbox->scheduler, LANE_COMMANDS);
}

void sandbox_probe_for_job(struct sandbox *sandbox)
{
    sandbox->scheduler.expects_job = !sandbox->scheduler.boundaries;
    sandbox_probe(sandbox);
}

enum sandbox_health sandbox_health(const struct sandbox *sandbox)
{
    const struct scheduler *scheduler = &sandbox->scheduler;
    const struct boundary *current = scheduler_find_boundary(scheduler, LANE_COMMANDS);
    if (current)
        return current->state == BOUNDARY_OPEN ? SANDBOX_WORKING : SANDBOX_STARTING;
    /* A failure to open counts once its boundary is gone, when all its notices have been given. */
    for (const struct boundary *boundary = scheduler->boundaries; boundary;
         boundary = boundary->next) {
        if (boundary->error.message && !boundary->has_opened)
            return SANDBOX_STARTING;
    }
    return scheduler->failure.message ? SANDBOX_UNAVAILABLE : SANDBOX_UNTRIED;
}

const char *sandbox_failure(const struct sandbox *sandbox)
{
    const char *failure = sandbox->scheduler.failure.message;
    return failure ? failure : "its supervisor ended";
}

bool sandbox_open_terminal(struct sandbox *sandbox, int ends[2], struct error *error)
{
    const struct boundary *boundary = scheduler_find_boundary(&sandbox->scheduler, LANE_COMMANDS);
    if (!boundary || boundary->state != BOUNDARY_OPEN)
        return error_set(error, "the sandbox is not open");
    return os_open_terminal(boundary->launcher.inside.root, ends) ||
           error_system(error, "cannot open a terminal in the sandbox");
}

unsigned sandbox_spawn(struct sandbox *sandbox, const struct job_spec *spec)
{
    return scheduler_spawn(&sandbox->scheduler, spec)->id;
}

static struct channel *find_channel(const struct sandbox *sandbox, unsigned job)
{
    struct channel *channel = sandbox->scheduler.channels;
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
    return channel && (channel->state != CHANNEL_CLOSED || channel_awaits_boundary(channel));
}

bool sandbox_job_waits(const struct sandbox *sandbox, unsigned job)
{
    const struct channel *channel = find_channel(sandbox, job);
    return channel && channel->state == CHANNEL_WAITING;
}

size_t sandbox_count_jobs(const struct sandbox *sandbox)
{
    size_t count = 0;
    for (const struct channel *job = sandbox->scheduler.channels; job; job = job->next)
        count++;
    return count;
}

void sandbox_fit_caller(struct sandbox *sandbox, bool has_moved)
{
    new_caller_fit(&sandbox->scheduler, has_moved);
}

void sandbox_close(struct sandbox *sandbox, const char *reason)
{
    struct boundary *boundary = scheduler_find_boundary(&sandbox->scheduler, LANE_COMMANDS);
    if (boundary)
        boundary_close(boundary, boundary->has_opened ? reason : NULL);
}

void sandbox_end_jobs(struct sandbox *sandbox, const char *reason)
{
    scheduler_end_jobs(&sandbox->scheduler, reason);
}

void sandbox_set_conversation(struct sandbox *sandbox, const char *id)
{
    struct scheduler *scheduler = &sandbox->scheduler;
    replace_text(&scheduler->conversation, xstrdup(id));
    for (struct boundary *boundary = scheduler->boundaries; boundary; boundary = boundary->next)
        boundary->conversation = scheduler->conversation;
}

bool sandbox_remote(const struct sandbox *sandbox, struct remote *remote)
{
    const struct boundary *boundary = scheduler_find_boundary(&sandbox->scheduler, LANE_COMMANDS);
    if (!boundary || !boundary->records || !boundary->launcher.details)
        return false;
    *remote = (struct remote){boundary->launcher.details, boundary->records};
    return true;
}

void sandbox_ask_about_hosts(struct sandbox *sandbox, struct host_asker asker)
{
    sandbox->scheduler.gateway.admission.asker = asker;
}

void sandbox_answer_host(struct sandbox *sandbox, const char *place, bool allowed)
{
    admission_answer(&sandbox->scheduler.gateway.admission, place, allowed);
}

void sandbox_take_refusals(struct sandbox *sandbox, struct strings *refusals)
{
    strings_extend(refusals, &sandbox->scheduler.gateway.refusals);
    strings_release(&sandbox->scheduler.gateway.refusals);
}

void sandbox_offer_services(struct sandbox *sandbox, struct service_asker asker)
{
    sandbox->scheduler.services.are_offered = true;
    sandbox->scheduler.services.asker = asker;
}

void sandbox_answer_service(struct sandbox *sandbox, unsigned id, enum service_answer answer)
{
    services_answer(&sandbox->scheduler.services, id, answer);
}

bool sandbox_check_remote(const struct sandbox *sandbox, const char *grant, struct error *error)
{
    return remote_access_check_new_grant(sandbox->scheduler.host, grant, error);
}

void sandbox_log_grant(const struct sandbox *sandbox, const char *key, const char *value)
{
    log_grant(sandbox->scheduler.host, true, key, value);
}

void sandbox_add_limit_notes(struct sandbox *sandbox, enum lane lane,
                             const struct job_report *report, struct strings *notes)
{
    for (struct boundary *boundary = sandbox->scheduler.boundaries; boundary;
         boundary = boundary->next) {
        if (boundary->lane == lane)
            notes_add_limits(boundary, report, notes);
    }
}

void sandbox_add_notes(struct sandbox *sandbox, const struct job_report *report,
                       struct strings *notes)
{
    const struct policy *policy = sandbox_policy(sandbox);
    grant_release(&sandbox->cure);
    if (policy->mode == SANDBOX_OFF || traits_of(policy).is_advisory)
        return;
    denial_find_kernel(policy, report, notes);
    sandbox_add_limit_notes(sandbox, LANE_COMMANDS, report, notes);
    const struct plan *plan = notes_need_plan(report) ? sandbox_plan(sandbox, NULL) : NULL;
    if (plan)
        notes_add_denials(plan, report, &sandbox->told_of_signing, notes, &sandbox->cure);
    /* The gateway's own refusals say more than a guess from the output could. */
    if (plan && report->failed && report->output && !sandbox->scheduler.gateway.refusals.count)
        denial_find_network(plan, report->output, notes);
    notes_add_home(&sandbox->scheduler.home_watch, notes);
}

bool sandbox_take_offer(struct sandbox *sandbox, struct grant *grant)
{
    AUTO(grant) cure = sandbox->cure;
    sandbox->cure = (struct grant){0};
    if (!cure.kind || sandbox_policy(sandbox)->mode != SANDBOX_ON)
        return false;
    AUTO_FREE char *name = xformat("%s %s", grant_form(cure.kind)->key, cure.subject);
    const struct plan *plan = sandbox_plan(sandbox, NULL);
    if (!plan || strings_contain(&sandbox->offered, name) || !offers_accept(plan, &cure))
        return false;
    strings_add(&sandbox->offered, name);
    grant_propose(grant, cure.kind, cure.subject);
    return true;
}
