#include "agent/workspace/pod_sync.h"

#include <stdlib.h>

#include "agent/checkpoints/recorder.h"
#include "agent/jobs/background.h"
#include "agent/workspace/pod_pull.h"
#include "base/text.h"

#define USER_COMMAND "your command"

enum {
    CHECK_MS = 10,
    LISTED_CALLS = 5,
};

bool pod_sync_open_mirror(const struct context *context, struct mirror *mirror, struct error *error)
{
    struct remote remote;
    return sandbox_remote(context->sandbox, &remote)
               ? mirror_open(mirror, context->host, sandbox_policy(context->sandbox),
                             remote.details, remote.directory, error)
               : error_set(error, "the pod is gone");
}

static json_t *pull(const struct pod_workspace *pod, enum pull_kind kind, struct error *error)
{
    AUTO(mirror) mirror = {0};
    return pod_sync_open_mirror(pod->context, &mirror, error) && mirror_load(&mirror, error)
               ? pod_pull(pod->context, &mirror, &pod->held, kind, error)
               : NULL;
}

static json_t *pull_after_call(void *data, struct error *error)
{
    const struct pod_workspace *pod = data;
    return pull(pod, pod->by_user ? PULL_AFTER_APPROVED_CALL : PULL_AFTER_CALL, error);
}

static json_t *pull_at_end(void *data, struct error *error)
{
    return pull(data, PULL_AT_END, error);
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
        !(mirror_adopt(&mirror, error) &&
          (left = pod_pull(pod->context, &mirror, &pod->held, PULL_LEFTOVERS, error))))
        return NULL;
    bool has_git = (pod->interface.is_dirty && !is_first) || mirror_push_git(&mirror, &git);
    return mirror_push(&mirror, error)
               ? json_pack("{sO* so*}", "left", json_object_get(left, "task"), "git",
                           has_git || !is_first ? NULL : json_text(git.message))
               : NULL;
}

/* A pod that is being filled or has work in it is not idle, however long anybody takes. */
static void keep_awake(struct pod_workspace *pod)
{
    struct remote remote;
    AUTO(pod) address = {0};
    fd_close(&pod->awake);
    if (sandbox_remote(pod->context->sandbox, &remote) && pod_open(&address, remote.details, NULL))
        pod->awake = pod_keep_awake(&address);
}

static void mark_clean(struct pod_workspace *pod)
{
    pod->interface.is_dirty = false;
    fd_close(&pod->awake);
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
    struct remote remote;
    if (sandbox_remote(pod->context->sandbox, &remote))
        replace_text(&pod->filled, xstrdup(remote.directory));
    pod->interface.is_dirty = true;
    pod->must_be_replaced = failure != NULL;
    pod->done(pod->data);
}

static void await_pod(void *data)
{
    struct pod_workspace *pod = data;
    struct sandbox *sandbox = pod->context->sandbox;
    if (sandbox_health(sandbox) == SANDBOX_UNTRIED)
        sandbox_probe(sandbox);
    if (sandbox_health(sandbox) == SANDBOX_STARTING) {
        watch_timer(&pod->waiting, pod->context->loop, CHECK_MS, await_pod, pod);
    } else if (sandbox_health(sandbox) == SANDBOX_WORKING) {
        keep_awake(pod);
        worker_start(&pod->worker, pod->context->loop, push, after_push, pod);
    } else {
        pod->done(pod->data);
    }
}

static bool has_same_pod(const struct pod_workspace *pod)
{
    struct remote remote;
    return sandbox_remote(pod->context->sandbox, &remote) &&
           text_equal(remote.directory, pod->filled);
}

/* Returns whether a pod that was at work has been lost, which is then the failure. */
static bool report_loss(struct pod_workspace *pod)
{
    if (!pod->interface.is_dirty || has_same_pod(pod))
        return false;
    AUTO_FREE char *calls = strings_summary(&pod->unsaved, LISTED_CALLS);
    AUTO_FREE char *text =
        pod->unsaved.count
            ? xformat("The pod was lost, and with it the changes of %s. Those of earlier calls are "
                      "safe, except in ignored files.",
                      calls)
            : xstrdup("The pod was lost. The changes of every call are safe, except in ignored "
                      "files; what a hook or a background job wrote since is not.");
    strings_release(&pod->unsaved);
    mark_clean(pod);
    context_remark(pod->context, "From dgc", text);
    error_set(&pod->interface.failure, "%s", text);
    return true;
}

bool pod_sync_begin(struct workspace *workspace, watch_callback *done, void *data)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    struct loop *loop = pod->context->loop;
    error_release(&workspace->failure);
    workspace->activity = "Preparing the pod";
    pod->done = done;
    pod->data = data;
    if (report_loss(pod)) {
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

static void report_applied(const struct pod_workspace *pod, const char *diff)
{
    const struct call_summary call = {.tool = "merge", .subject = POD_CHANGES, .diff = diff};
    context_emit(pod->context, (struct event){EVENT_CALL_START, .call = &call});
    context_emit(pod->context, (struct event){EVENT_CALL_END, "applied", .call = &call});
}

static void release_held(struct pod_workspace *pod)
{
    worktree_release(&pod->held);
    pod->interface.subagent_caveat = NULL;
}

/* Takes in the result of a pull, whose task replaces the one that was held. */
static void hold(struct pod_workspace *pod, const json_t *pulled)
{
    const char *id = json_get_text(pulled, "task");
    strings_release(&pod->unsaved);
    release_held(pod);
    if (id && worktree_open(&pod->held, pod->context->host,
                            pod->context->config->settings.subagent.worktree_root, id,
                            &pod->interface.failure))
        pod->interface.subagent_caveat =
            "The sub-agent did not have the changes in your pod that still wait to be merged.";
}

static void after_save(void *data, json_t *pulled, const char *failure)
{
    struct pod_workspace *pod = data;
    if (pulled)
        hold(pod, pulled);
    else if (!report_loss(pod))
        context_notice(pod->context, "The call's changes have not come back yet: %s", failure);
    if (!text_is_empty(json_get_text(pulled, "diff"))) {
        recorder_note_merge(pod->context);
        report_applied(pod, json_get_text(pulled, "diff"));
    }
    pod->done(pod->data);
}

/* The user's consent covers one call or command, and nothing that the model's earlier ones left. */
static bool has_unapproved_changes(const struct pod_workspace *pod)
{
    return pod->held.id || pod->unsaved.count > strings_contain(&pod->unsaved, USER_COMMAND);
}

bool pod_sync_save(struct workspace *workspace, const char *call, bool approved,
                   watch_callback *done, void *data)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    error_release(&workspace->failure);
    if (!workspace->is_dirty)
        return false;
    pod->by_user = approved && !has_unapproved_changes(pod);
    strings_add(&pod->unsaved, call);
    if (report_loss(pod))
        return false;
    pod->done = done;
    pod->data = data;
    worker_start(&pod->worker, pod->context->loop, pull_after_call, after_save, pod);
    return true;
}

static void after_offer(void *data, enum offer_outcome outcome)
{
    struct pod_workspace *pod = data;
    if (outcome == OFFER_KEPT)
        report_kept(pod, pod->held.id, pod->offer.refusal);
    else if (outcome == OFFER_APPLIED)
        report_applied(pod, proposal_read(pod->offer.proposal).diff);
    pod->is_offering = false;
    release_held(pod);
    pod->done(pod->data);
}

/* Returns false if nothing is held. */
static bool offer_held(struct pod_workspace *pod)
{
    if (!pod->held.id)
        return false;
    offer_release(&pod->offer);
    pod->offer =
        (struct offer){pod->context, &pod->held,  NULL,       "The pod's changes, into the project",
                       pod->by_user, after_offer, .data = pod};
    pod->is_offering = true;
    offer_start(&pod->offer);
    return true;
}

static void after_pull(void *data, json_t *pulled, const char *failure)
{
    struct pod_workspace *pod = data;
    const struct context *context = pod->context;
    if (failure && !report_loss(pod)) {
        error_set(&pod->interface.failure, "the pod's changes have not come back yet: %s", failure);
        pod->done(pod->data);
        return;
    }
    if (pulled) {
        hold(pod, pulled);
        if (!context->background || !background_count_alive(context->background))
            mark_clean(pod);
    }
    if (pod->must_be_replaced) {
        sandbox_close(context->sandbox, "its pod was given up");
        pod->must_be_replaced = false;
        mark_clean(pod);
    }
    if (!offer_held(pod))
        pod->done(pod->data);
}

bool pod_sync_finish(struct workspace *workspace, bool by_user, watch_callback *done, void *data)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    error_release(&workspace->failure);
    workspace->was_kept = false;
    workspace->activity = "Fetching changes";
    pod->done = done;
    pod->data = data;
    pod->by_user = by_user && !has_unapproved_changes(pod);
    if (by_user)
        strings_add_once(&pod->unsaved, USER_COMMAND);
    report_loss(pod);
    if (!workspace->is_dirty) {
        strings_release(&pod->unsaved);
        return offer_held(pod);
    }
    worker_start(&pod->worker, pod->context->loop, pull_at_end, after_pull, pod);
    return true;
}

void pod_sync_cancel(struct workspace *workspace)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    if (watch_is_active(&pod->waiting))
        watch_timer(&pod->waiting, pod->context->loop, 0, pod->done, pod->data);
    else if (pod->is_offering)
        offer_refuse(&pod->offer, "it was interrupted");
    else
        worker_stop(&pod->worker);
}

void pod_sync_rescue(struct workspace *workspace)
{
    struct pod_workspace *pod = (struct pod_workspace *)workspace;
    AUTO(error) error = {0};
    struct remote remote;
    /* What is being offered has left the pod's own changes, so no pull may replace it. */
    if (pod->is_offering)
        return;
    /* Two pulls cannot share the mirror, and this one takes in all that the other would. */
    if (pod->worker.pid > 0 && pod->unsaved.count) {
        worker_release(&pod->worker);
        watch_timer(&pod->waiting, pod->context->loop, 0, pod->done, pod->data);
    }
    bool has_pod =
        sandbox_remote(pod->context->sandbox, &remote) && (has_same_pod(pod) || !pod->held.id);
    AUTO_JSON json_t *pulled = has_pod ? pull(pod, PULL_AT_END, &error) : NULL;
    if (pulled)
        hold(pod, pulled);
    else if (has_pod)
        context_notice(pod->context, "What had changed in the pod since the last call is lost: %s",
                       error.message);
    if (pod->held.id)
        report_kept(pod, pod->held.id, "the pod was given up before the end of a turn");
    release_held(pod);
    strings_release(&pod->unsaved);
    mark_clean(pod);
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
    if (pod->is_offering)
        release_held(pod);
    pod->is_offering = false;
    pod_sync_rescue(workspace);
    free_pointer(&pod->filled);
    watch_stop(&pod->waiting);
    error_release(&pod->interface.failure);
    free(pod);
}
