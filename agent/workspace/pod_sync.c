#include "agent/workspace/pod_sync.h"

#include "agent/jobs/background.h"
#include "base/text.h"
#include "sandbox/traits.h"
#include "worktree/keep.h"

#define DESCRIPTION "Changes made in the pod"

enum {
    CHECK_MS = 10
};

bool pod_sync_open_mirror(const struct context *context, struct mirror *mirror, struct error *error)
{
    struct remote remote;
    return sandbox_remote(context->sandbox, &remote)
               ? mirror_open(mirror, context->host, sandbox_policy(context->sandbox),
                             remote.details, remote.directory, error)
               : error_set(error, "the pod is gone");
}

/* Gives the id of the task that holds them, or "" when there is none to integrate. */
static json_t *pull_into(const struct context *context, struct mirror *mirror, bool may_apply,
                         struct error *error)
{
    const struct host *host = context->host;
    AUTO(changes) changes = {0};
    AUTO(worktree) worktree = {0};
    if (!mirror_pull(mirror, &changes, error))
        return NULL;
    /* A sub-agent's worktree is itself integrated, or kept. */
    if (host->parent && may_apply && !changes_write(&changes, host->project, true, error))
        return NULL;
    if (!host->parent && changes.count &&
        !(worktree_claim(&worktree, host, context->config->settings.subagent.worktree_root,
                         error) &&
          keep_changes(&worktree, host, DESCRIPTION, &changes, error)))
        return NULL;
    return mirror_accept(mirror, &changes, error) ? json_text(worktree.id) : NULL;
}

static json_t *pull(void *data, struct error *error)
{
    const struct pod_sync *sync = data;
    AUTO(mirror) mirror = {0};
    return pod_sync_open_mirror(sync->context, &mirror, error) && mirror_load(&mirror, error)
               ? pull_into(sync->context, &mirror, true, error)
               : NULL;
}

static json_t *push(void *data, struct error *error)
{
    const struct pod_sync *sync = data;
    AUTO(mirror) mirror = {0};
    AUTO(error) git = {0};
    AUTO_JSON json_t *left = NULL;
    if (!pod_sync_open_mirror(sync->context, &mirror, error) || !mirror_load(&mirror, error))
        return NULL;
    bool is_first = !mirror.is_filled;
    if (is_first && mirror.pod.resumed &&
        !(mirror_adopt(&mirror, error) && (left = pull_into(sync->context, &mirror, false, error))))
        return NULL;
    bool has_git = (sync->is_dirty && !is_first) || mirror_push_git(&mirror, &git);
    return mirror_push(&mirror, error)
               ? json_pack("{sO* so*}", "left", left, "git",
                           has_git || !is_first ? NULL : json_text(git.message))
               : NULL;
}

static void after_knock(void *data, int fd)
{
    fd_close(&fd);
    dial_release(&((struct pod_sync *)data)->knock);
}

/* A pod with work in it is not idle, however long the model or the user takes. */
static void keep_awake(void *data)
{
    struct pod_sync *sync = data;
    const struct context *context = sync->context;
    struct remote remote;
    double limit = sandbox_policy(context->sandbox)->kubernetes.idle_timeout;
    struct pod pod;
    if (!sync->is_dirty || limit <= 0 || !sandbox_remote(context->sandbox, &remote) ||
        !pod_open(&pod, remote.details, NULL))
        return;
    dial_release(&sync->knock);
    dial_add(&sync->knock, "127.0.0.1", -1);
    dial_start(&sync->knock, context->loop, pod.port, after_knock, sync);
    watch_timer(&sync->heartbeat, context->loop, (int64_t)(limit * 1000 / 3) + 1, keep_awake, sync);
}

static void after_push(void *data, json_t *result, const char *failure)
{
    struct pod_sync *sync = data;
    if (failure)
        error_set(&sync->failure,
                  "cannot send the project to the pod, so the next command gets a new one: %s",
                  failure);
    if (!text_is_empty(json_get_text(result, "left")))
        context_notice(sync->context,
                       "The pod outlived an earlier dgc. What differed there is kept as task %s; "
                       "/tasks shows it.",
                       json_get_text(result, "left"));
    if (json_get_text(result, "git"))
        context_notice(sync->context, "The pod has no git repository: %s",
                       json_get_text(result, "git"));
    sync->is_dirty = true;
    sync->is_spoilt = failure != NULL;
    keep_awake(sync);
    sync->done(sync->data);
}

static void await_pod(void *data)
{
    struct pod_sync *sync = data;
    struct sandbox *sandbox = sync->context->sandbox;
    if (sandbox_health(sandbox) == SANDBOX_UNTRIED)
        sandbox_probe(sandbox);
    if (sandbox_health(sandbox) == SANDBOX_STARTING)
        watch_timer(&sync->waiting, sync->context->loop, CHECK_MS, await_pod, sync);
    else if (sandbox_health(sandbox) == SANDBOX_WORKING)
        worker_start(&sync->worker, sync->context->loop, push, after_push, sync);
    else
        sync->done(sync->data);
}

static void report_loss(struct pod_sync *sync)
{
    struct remote remote;
    if (!sync->is_dirty || sandbox_remote(sync->context->sandbox, &remote))
        return;
    const char *text = "The pod was lost, and with it whatever had changed there in this turn. The "
                       "project is as it was.";
    sync->is_dirty = false;
    context_notice(sync->context, "%s", text);
    error_set(&sync->failure, "%s", text);
}

bool pod_sync_prepare(struct pod_sync *sync, watch_callback *done)
{
    if (!traits_of(sandbox_policy(sync->context->sandbox)).has_own_files)
        return false;
    error_release(&sync->failure);
    sync->done = done;
    report_loss(sync);
    if (!sync->failure.message)
        sandbox_probe(sync->context->sandbox);
    watch_timer(&sync->waiting, sync->context->loop, 0, sync->failure.message ? done : await_pod,
                sync->failure.message ? sync->data : sync);
    return true;
}

static void report_kept(struct pod_sync *sync, const char *id, const char *why)
{
    AUTO_FREE char *text = xformat("The pod's changes were not applied: %s. They are kept as task "
                                   "%s, for /tasks, and the pod goes back to the project's files.",
                                   why, id);
    sync->was_kept = true;
    context_notice(sync->context, "%s", text);
    if (sync->remarks)
        buffer_format(sync->remarks, "\n\n[From dgc]\n%s", text);
}

static void after_offer(void *data, enum offer_outcome outcome)
{
    struct pod_sync *sync = data;
    const struct proposal proposal = proposal_read(sync->offer.proposal);
    const struct call_summary call = {
        .tool = "merge", .subject = DESCRIPTION, .diff = proposal.diff};
    if (outcome == OFFER_KEPT) {
        report_kept(sync, sync->worktree.id, sync->offer.refusal);
    } else if (outcome == OFFER_APPLIED) {
        context_emit(sync->context, (struct event){EVENT_CALL_START, .call = &call});
        context_emit(sync->context, (struct event){EVENT_CALL_END, "applied", .call = &call});
    }
    worktree_release(&sync->worktree);
    sync->done(sync->data);
}

static void after_pull(void *data, json_t *id, const char *failure)
{
    struct pod_sync *sync = data;
    const struct context *context = sync->context;
    if (failure)
        error_set(&sync->failure, "the pod's changes have not come back yet: %s", failure);
    sync->is_dirty =
        failure || (context->background && background_count_alive(context->background));
    if (sync->is_spoilt && !failure) {
        sandbox_close(context->sandbox, "its pod was given up");
        sync->is_spoilt = sync->is_dirty = false;
    }
    if (!json_string_length(id) || !worktree_open(&sync->worktree, context->host,
                                                  context->config->settings.subagent.worktree_root,
                                                  json_string_value(id), &sync->failure)) {
        sync->done(sync->data);
        return;
    }
    offer_release(&sync->offer);
    sync->offer = (struct offer){
        context,       &sync->worktree, NULL,        "The pod's changes, into the project",
        sync->by_user, after_offer,     .data = sync};
    offer_start(&sync->offer);
}

bool pod_sync_finish(struct pod_sync *sync, bool by_user, watch_callback *done)
{
    error_release(&sync->failure);
    sync->was_kept = false;
    report_loss(sync);
    if (!sync->is_dirty)
        return false;
    sync->done = done;
    sync->by_user = by_user;
    worker_start(&sync->worker, sync->context->loop, pull, after_pull, sync);
    return true;
}

void pod_sync_cancel(struct pod_sync *sync)
{
    if (watch_is_active(&sync->waiting))
        watch_timer(&sync->waiting, sync->context->loop, 0, sync->done, sync->data);
    else if (sync->worktree.id)
        offer_refuse(&sync->offer, "it was interrupted");
    else
        worker_stop(&sync->worker);
}

void pod_sync_rescue(struct pod_sync *sync)
{
    AUTO(error) error = {0};
    struct remote remote;
    if (!sandbox_remote(sync->context->sandbox, &remote))
        return;
    AUTO_JSON json_t *id = pull(sync, &error);
    sync->is_dirty = false;
    if (!id)
        context_notice(sync->context, "What had changed in the pod since the last turn is lost: %s",
                       error.message);
    else if (json_string_length(id))
        report_kept(sync, json_string_value(id), "the pod was given up before the end of a turn");
}

void pod_sync_release(struct pod_sync *sync)
{
    worker_release(&sync->worker);
    offer_release(&sync->offer);
    worktree_release(&sync->worktree);
    pod_sync_rescue(sync);
    watch_stop(&sync->waiting);
    watch_stop(&sync->heartbeat);
    dial_release(&sync->knock);
    error_release(&sync->failure);
}
