#include "agent/workspace/pod_pull.h"

#include "agent/merge/integration.h"
#include "worktree/keep.h"

/* Applies the changes if that needs no question. Returns their diff then, which the caller owns. */
static json_t *apply_unasked(const struct context *context, const struct worktree *worktree,
                             bool approved)
{
    /* This runs in a worker, whose settings are a copy, so the change of the mode goes no further.
     */
    if (approved)
        context->config->settings.mode = MODE_AUTO;
    AUTO_JSON json_t *json = integration_propose(context, worktree, false, NULL);
    const struct proposal proposal = proposal_read(json);
    if (json && proposal.kind == PROPOSAL_EMPTY)
        return json_text("");
    AUTO_JSON json_t *applied = json && proposal.kind == PROPOSAL_ALLOWED
                                    ? integration_apply(context, worktree, NULL, NULL)
                                    : NULL;
    return json_is_true(applied) ? json_text(proposal.diff) : NULL;
}

json_t *pod_pull(const struct context *context, struct mirror *mirror, const struct worktree *held,
                 enum pull_kind kind, struct error *error)
{
    const struct host *host = context->host;
    AUTO(changes) changes = {0};
    AUTO(worktree) worktree = {0};
    if (!mirror_pull(mirror, &changes, error))
        return NULL;
    /* A sub-agent's changes go straight into its worktree, which is itself merged or kept. */
    if (host->parent && kind != PULL_LEFTOVERS &&
        !changes_write(&changes, host->project, true, error))
        return NULL;
    if (!host->parent && changes.count &&
        !(worktree_claim(&worktree, host, context->config->settings.subagent.worktree_root,
                         error) &&
          keep_changes(&worktree, host, POD_CHANGES, &changes, error)))
        return NULL;
    if (held->id)
        worktree_remove(held, NULL);
    bool approved = kind == PULL_AFTER_APPROVED_CALL;
    bool is_early = (kind == PULL_AFTER_CALL || approved) && worktree.id;
    AUTO_JSON json_t *diff = is_early ? apply_unasked(context, &worktree, approved) : NULL;
    /* Changes that wait are not accepted, so they stay in the pod and come again. */
    bool must_wait = is_early && !diff;
    if (!must_wait && !mirror_accept(mirror, &changes, error))
        return NULL;
    return diff ? json_pack("{sO}", "diff", diff) : json_pack("{ss*}", "task", worktree.id);
}
