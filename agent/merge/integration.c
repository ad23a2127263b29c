#include "agent/merge/integration.h"

#include "agent/checkpoints/merge_span.h"
#include "agent/permissions/danger.h"
#include "agent/permissions/permissions.h"
#include "base/path.h"
#include "worktree/merge.h"
#include "worktree/transaction.h"

enum {
    LISTED = 40
};

static void decide_one(const struct context *context, const struct place *place,
                       struct decision *decision)
{
    const struct permission_request request = {"Edit", ACTION_EDIT, .place = place};
    const struct permission_request as_write = {"Write", ACTION_EDIT, .place = place};
    AUTO(decision) other = {0};
    if (place->zone != ZONE_PROJECT) {
        *decision =
            (struct decision){VERDICT_DENY, .reason = xformat("%s is protected", place->path)};
        return;
    }
    permissions_decide(&context->config->settings, context->host, &request, decision);
    permissions_decide(&context->config->settings, context->host, &as_write, &other);
    if (other.verdict > decision->verdict) {
        struct decision weaker = *decision;
        *decision = other;
        other = weaker;
    }
}

/* The strictest verdict on any path stands for all, but a question names every danger. */
static bool decide(const struct context *context, const struct changes *changes,
                   struct decision *strictest, struct strings *dangers, struct error *error)
{
    const struct plan *plan = sandbox_plan(context->sandbox, error);
    if (!plan)
        return false;
    AUTO(obeyed_files) obeyed = {0};
    obeyed_files_search(&obeyed, plan);
    for (size_t i = 0; i < changes->count; i++) {
        char *path = path_join(context->host->project, changes->items[i].path);
        AUTO(place) place = {xstrdup(path), path, .zone = zone_of_change(plan, path)};
        AUTO(decision) decision = {0};
        danger_assess(&place, plan, &obeyed);
        decide_one(context, &place, &decision);
        if (place.danger && decision.verdict == VERDICT_ASK)
            strings_add(dangers, place.danger);
        if (decision.verdict > strictest->verdict ||
            (strictest->routine && decision.verdict == VERDICT_ASK && !decision.routine)) {
            decision_release(strictest);
            *strictest = decision;
            decision = (struct decision){0};
        }
    }
    if (dangers->count && strictest->verdict == VERDICT_ASK)
        replace_text(&strictest->reason, strings_join(dangers, "; "));
    return true;
}

static void add_remark(struct buffer *out, const char *start, const struct strings *paths)
{
    AUTO_FREE char *list = strings_summary(paths, LISTED);
    if (paths->count)
        buffer_format(out, "%s: %s.\n", start, list);
}

/* The diff is all that a question shows, so it also names what the merge leaves behind. */
static bool write_diff(const struct changes *changes, const struct collected *work,
                       struct buffer *diff, struct error *error)
{
    if (!changes_write_diff(changes, diff, error))
        return false;
    for (size_t i = 0; i < work->ignored.count && i < LISTED; i++) {
        buffer_add_text(diff, "=== left out ");
        changes_add_name(diff, work->ignored.items[i]);
        buffer_add_text(diff, ", which git ignores\n");
    }
    if (work->ignored.count > LISTED)
        buffer_format(diff, "=== left out %zu more\n", work->ignored.count - LISTED);
    return true;
}

static json_t *pack(enum proposal_kind kind, const struct decision *decision,
                    const struct collected *work, const struct merged *merged, struct error *error)
{
    const struct changes *shown = kind == PROPOSAL_CONFLICT ? &work->changes : &merged->changes;
    AUTO(buffer) diff = {0};
    AUTO(buffer) files = {0};
    AUTO(buffer) remarks = {0};
    if (!write_diff(shown, work, &diff, error))
        return NULL;
    changes_list(shown, LISTED, &files);
    add_remark(&remarks, "Ignored by git, and so not brought along but discarded", &work->ignored);
    add_remark(&remarks, "These links led into the worktree, and now lead into the project",
               &work->redirected);
    add_remark(&remarks, "These have conflict markers", &merged->marked);
    return json_pack(
        "{si so so* so so so}", "kind", (int)kind, "reason", json_text(decision->reason), "rule",
        decision->rules.count ? json_text(decision->rules.items[0]) : NULL, "diff",
        json_text(diff.data), "files", json_text(files.data), "remarks", json_text(remarks.data));
}

struct proposal proposal_read(const json_t *json)
{
    return (struct proposal){(enum proposal_kind)json_get_integer(json, "kind"),
                             json_get_text(json, "reason"),
                             json_get_text(json, "rule"),
                             json_get_text(json, "diff"),
                             json_get_text(json, "files"),
                             json_get_text(json, "remarks"),
                             json_is_true(json_object_get(json, "dangerous")),
                             json_is_true(json_object_get(json, "confinable"))};
}

static bool collect(const struct context *context, const struct worktree *worktree,
                    struct collected *work, struct error *error)
{
    return collect_work(worktree, context->host, &context->config->settings.policy, work, error);
}

json_t *integration_propose(const struct context *context, const struct worktree *worktree,
                            bool markers, struct error *error)
{
    static const enum proposal_kind kinds[] = {[VERDICT_ALLOW] = PROPOSAL_ALLOWED,
                                               [VERDICT_ASK] = PROPOSAL_ASK,
                                               [VERDICT_DENY] = PROPOSAL_DENIED};
    AUTO(collected) work = {0};
    AUTO(merged) merged = {0};
    AUTO(decision) decision = {0};
    AUTO_FREE char *file = worktree_file(worktree, "proposal");
    if (!collect(context, worktree, &work, error) ||
        (work.changes.count &&
         !merge_work(worktree, context->host, &work, markers, &merged, error)))
        return NULL;
    if (merged.conflicts.count) {
        AUTO_FREE char *list = strings_summary(&merged.conflicts, LISTED);
        decision.reason = xformat("it conflicts with the project in %s", list);
        return pack(PROPOSAL_CONFLICT, &decision, &work, &merged, error);
    }
    if (!merged.changes.count) {
        worktree_remove(worktree, NULL);
        return pack(PROPOSAL_EMPTY, &decision, &work, &merged, error);
    }
    AUTO(strings) dangers = {0};
    if (!decide(context, &merged.changes, &decision, &dangers, error) ||
        !changes_save(&merged.changes, file, error))
        return NULL;
    json_t *proposal = pack(kinds[decision.verdict], &decision, &work, &merged, error);
    json_object_set_new(proposal, "dangerous", json_boolean(dangers.count));
    json_object_set_new(proposal, "confinable", json_boolean(decision.offers_confined));
    return proposal;
}

json_t *integration_apply(const struct context *context, const struct worktree *worktree,
                          const char *title, struct error *error)
{
    AUTO_FREE char *file = worktree_file(worktree, "proposal");
    AUTO(changes) changes = {0};
    AUTO(decision) decision = {0};
    AUTO(strings) dangers = {0};
    /* The user may have taken minutes, in which a path became protected. */
    if (!changes_load(&changes, file, error) ||
        !decide(context, &changes, &decision, &dangers, error))
        return NULL;
    if (decision.verdict == VERDICT_DENY)
        return json_false();
    AUTO(merge_span) span = {0};
    merge_span_open(&span, context, &changes, title);
    enum transaction_outcome outcome =
        transaction_apply(context->host, &context->config->settings.policy, &changes, error);
    if (outcome == TRANSACTION_DONE)
        worktree_remove(worktree, NULL);
    return outcome == TRANSACTION_FAILED ? NULL : json_boolean(outcome == TRANSACTION_DONE);
}

json_t *integration_describe(const struct context *context, const struct worktree *worktree,
                             struct error *error)
{
    AUTO(collected) work = {0};
    AUTO(buffer) diff = {0};
    return collect(context, worktree, &work, error) &&
                   write_diff(&work.changes, &work, &diff, error)
               ? json_text(diff.data)
               : NULL;
}
