#include "agent/workspace/pod_sync.h"

#include <stdlib.h>

#include "agent/jobs/background.h"
#include "base/text.h"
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

/* Pulls the pod's changes. Returns the id of the task that holds them, or "" when there is none to
 * merge. */
static json_t *pull_into(const struct context *context, struct mirror *mirror, bool may_apply,
                         struct error *error)
{
    const struct host *host = context->host;
    AUTO(changes) changes = {0};
    AUTO(worktree) worktree = {0};
    if (!mirror_pull(mirror, &changes, error))
        return NULL;
    /* A sub-agent's changes go straight into its worktree, which is itself merged or kept. */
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
    const struct pod_workspace *pod = data;
    AUTO(mirror) mirror = {0};
    return pod_sync_open_mirror(pod->context, &mirror, error) && mirror_load(&mirror, error)
               ? pull_into(pod->context, &mirror, true, error)
               : NULL;
}

static json_t *push(void *data, struct error *error)
{
    const struct pod_workspace *pod = data;
    AUTO(mirror) mirror = {0};
    AUTO(error) git = {0};
    AUTO_JSON json_t *left = NULL;
    if (!pod_sync_open_mirror(pod->context, &mirror, error) || !mirror_load(&mirror, error))
        return NULL;
    bool is_first = !mirror.is_filled;
    if (is_first && mirror.pod.resumed &&
        !(mirror_adopt(&mirror, error) && (left = pull_into(pod->context, &mirror, false, error))))
        return NULL;
    bool has_git = (pod->interface.is_dirty && !is_first) || mirror_push_git(&mirror, &git);
    return mirror_push(&mirror, error)
               ? json_pack("{sO* so*}", "left", left, "git",
                           has_git || !is_first ? NULL : json_text(git.message))
               : NULL;
}

/* A pod with work in it is not idle, however long the model or the user takes. */
static void keep_awake(void *data)
{
    struct pod_workspace *pod = data;
    const struct context *context = pod->context;
    struct remote remote;
    double limit = sandbox_policy(context->sandbox)->kubernetes.idle_timeout;
    AUTO(pod) address = {0};
    if (!pod->interface.is_dirty || limit <= 0 || !sandbox_remote(context->sandbox, &remote) ||
        !pod_open(&address, remote.details, NULL))
        return;
    pod_keep_awake(&address);
    watch_timer(&pod->heartbeat, context->loop, (int64_t)(limit * 1000 / 3) + 1, keep_awake, pod);
}

static void after_push(void *data, json_t *result, const char *failure)
{
    struct pod_workspace *pod = data;
    if (failure)
        error_set(&pod->interface.failure,
                  "cannot send the project to the pod, so the next command gets a new one: %s",
                  failure);
    if (!text_is_empty(json_get_text(result, "left")))
        context_notice(pod->context,
                       "The pod outlived an earlier dgc. What differed there is kept as task %s; "
                       "/tasks shows it.",
                       json_get_text(result, "left"));
    if (json_get_text(result, "git"))
        context_notice(pod->context, "The pod has no git repository: %s",
                       json_get_text(result, "git"));
    pod->interface.is_dirty = true;
    pod->must_be_replaced = failure != NULL;
    keep_awake(pod);
    pod->done(pod->data);
}

static void await_pod(void *data)
{
    struct pod_workspace *pod = data;
    struct sandbox *sandbox = pod->context->sandbox;
    if (sandbox_health(sandbox) == SANDBOX_UNTRIED)
        sandbox_probe(sandbox);
    if (sandbox_health(sandbox) == SANDBOX_STARTING)
        watch_timer(&pod->waiting, pod->context->loop, CHECK_MS, await_pod, pod);
    else if (sandbox_health(sandbox) == SANDBOX_WORKING)
        worker_start(&pod->worker, pod->context->loop, push, after_push, pod);
    else
        pod->done(pod->data);
}

static void report_loss(struct pod_workspace *pod)
{
    struct remote remote;
    if (!pod->interface.is_dirty || sandbox_remote(pod->context->sandbox, &remote))
        return;
    const char *text = "The pod was lost, and with it whatever had changed there in this turn. The "
                       "project is as it was.";
    pod->interface.is_dirty = false;
    context_notice(pod->context, "%s", text);
    error_set(&pod->interface.failure, "%s", text);
}

bool pod_sync_begin(struct workspace *workspace, watch_callback *done, void *data)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    struct loop *loop = pod->context->loop;
    error_release(&workspace->failure);
    workspace->activity = "Preparing the pod";
    pod->done = done;
    pod->data = data;
    report_loss(pod);
    if (workspace->failure.message) {
        watch_timer(&pod->waiting, loop, 0, done, data);
    } else {
        sandbox_probe(pod->context->sandbox);
        watch_timer(&pod->waiting, loop, 0, await_pod, pod);
    }
    return true;
}

static void report_kept(struct pod_workspace *pod, const char *id, const char *why)
{
    AUTO_FREE char *text = xformat("The pod's changes were not applied: %s. They are kept as task "
                                   "%s, for /tasks, and the pod goes back to the project's files.",
                                   why, id);
    pod->interface.was_kept = true;
    context_notice(pod->context, "%s", text);
    context_remark(pod->context, "From dgc", text);
}

static void after_offer(void *data, enum offer_outcome outcome)
{
    struct pod_workspace *pod = data;
    const struct proposal proposal = proposal_read(pod->offer.proposal);
    const struct call_summary call = {
        .tool = "merge", .subject = DESCRIPTION, .diff = proposal.diff};
    if (outcome == OFFER_KEPT) {
        report_kept(pod, pod->worktree.id, pod->offer.refusal);
    } else if (outcome == OFFER_APPLIED) {
        context_emit(pod->context, (struct event){EVENT_CALL_START, .call = &call});
        context_emit(pod->context, (struct event){EVENT_CALL_END, "applied", .call = &call});
    }
    worktree_release(&pod->worktree);
    pod->done(pod->data);
}

static void after_pull(void *data, json_t *id, const char *failure)
{
    struct pod_workspace *pod = data;
    const struct context *context = pod->context;
    if (failure)
        error_set(&pod->interface.failure, "the pod's changes have not come back yet: %s", failure);
    pod->interface.is_dirty =
        failure || (context->background && background_count_alive(context->background));
    if (pod->must_be_replaced && !failure) {
        sandbox_close(context->sandbox, "its pod was given up");
        pod->must_be_replaced = pod->interface.is_dirty = false;
    }
    if (!json_string_length(id) || !worktree_open(&pod->worktree, context->host,
                                                  context->config->settings.subagent.worktree_root,
                                                  json_string_value(id), &pod->interface.failure)) {
        pod->done(pod->data);
        return;
    }
    offer_release(&pod->offer);
    pod->offer = (struct offer){
        context,      &pod->worktree, NULL,       "The pod's changes, into the project",
        pod->by_user, after_offer,    .data = pod};
    offer_start(&pod->offer);
}

bool pod_sync_finish(struct workspace *workspace, bool by_user, watch_callback *done, void *data)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    error_release(&pod->interface.failure);
    pod->interface.was_kept = false;
    report_loss(pod);
    if (!pod->interface.is_dirty)
        return false;
    workspace->activity = "Fetching changes";
    pod->done = done;
    pod->data = data;
    pod->by_user = by_user;
    worker_start(&pod->worker, pod->context->loop, pull, after_pull, pod);
    return true;
}

void pod_sync_cancel(struct workspace *workspace)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    if (watch_is_active(&pod->waiting))
        watch_timer(&pod->waiting, pod->context->loop, 0, pod->done, pod->data);
    else if (pod->worktree.id)
        offer_refuse(&pod->offer, "it was interrupted");
    else
        worker_stop(&pod->worker);
}

void pod_sync_rescue(struct workspace *workspace)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    AUTO(error) error = {0};
    struct remote remote;
    if (!sandbox_remote(pod->context->sandbox, &remote))
        return;
    AUTO_JSON json_t *id = pull(pod, &error);
    pod->interface.is_dirty = false;
    if (!id)
        context_notice(pod->context, "What had changed in the pod since the last turn is lost: %s",
                       error.message);
    else if (json_string_length(id))
        report_kept(pod, json_string_value(id), "the pod was given up before the end of a turn");
}

void pod_sync_reset(struct workspace *workspace)
{
    const struct pod_workspace *pod = (struct pod_workspace *)workspace;
    pod_sync_rescue(workspace);
    sandbox_close(pod->context->sandbox, "its pod was given up");
}

void pod_sync_free(struct workspace *workspace)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    worker_release(&pod->worker);
    offer_release(&pod->offer);
    worktree_release(&pod->worktree);
    pod_sync_rescue(workspace);
    watch_stop(&pod->waiting);
    watch_stop(&pod->heartbeat);
    error_release(&pod->interface.failure);
    free(pod);
}
