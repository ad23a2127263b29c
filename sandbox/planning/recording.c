#include "sandbox/planning/recording.h"

#include "base/path.h"
#include "base/text.h"
#include "sandbox/roots_edit.h"

bool recording_add_plan(const struct plan *plan, struct error *error)
{
    const struct host *host = plan->host;
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
        bool is_project = text_equal(rule->path, host->project);
        bool is_kept_cache =
            rule->access == PLAN_PRIVATE && !path_within(rule->source, plan->storage);
        bool is_part = !is_project && outer && outer->access == PLAN_WRITE;
        /* Only dgc's own git writes in the scratch directory. */
        if (!is_kept_cache &&
            (rule->access != PLAN_WRITE || is_part || text_equal(rule->path, host->scratch)))
            continue;
        AUTO_FREE char *root = xstrdup(is_kept_cache ? rule->source : rule->path);
        /* One root stands for all the worktrees of a project, each of which is TASKS/ID/tree. */
        for (int up = 0; is_project && host->parent && up < 2; up++)
            replace_text(&root, path_parent(root));
        enum root_kind kind = is_project && !host->parent ? ROOT_PROJECT : ROOT_GRANT;
        if (!roots_contain(&plan->roots, kind, root) && !roots_add(host, kind, root, error))
            return false;
    }
    return true;
}
