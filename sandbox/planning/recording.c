#include "sandbox/planning/recording.h"

#include <unistd.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/layout.h"
#include "sandbox/roots_edit.h"

/* An empty file says that commands have run in the tree while it had no repository. The caller
 * frees its path. */
static char *find_mark(const struct host *host, char *tree)
{
    struct host owner = *host;
    owner.project = tree;
    return host_project_state(&owner, "without-repository-1");
}

/* Where the mark cannot be written, `recording_repository_is_users` trusts no repository. */
static void mark_missing_repository(const struct plan *plan)
{
    const struct host *host = plan->host;
    AUTO(git_layout) layout = {0};
    if (plan->policy.mode != SANDBOX_ON || host->parent ||
        (git_layout_find(&layout, host->project, NULL) && layout.common_dir))
        return;
    AUTO_FREE char *mark = find_mark(host, host->project);
    file_create_real(mark, 0600, &(struct buffer){0}, NULL);
}

bool recording_repository_is_users(const struct host *host, const char *git_dir)
{
    AUTO_FREE char *tree =
        text_equal(path_name(git_dir), ".git") ? path_parent(git_dir) : xstrdup(git_dir);
    AUTO_FREE char *mark = find_mark(host, tree);
    AUTO(roots) roots = {0};
    if (file_mode(mark) || access(host->state, W_OK) != 0 || !roots_read(&roots, host, NULL))
        return false;
    for (size_t i = 0; i < roots.count; i++) {
        const struct root *root = &roots.items[i];
        if (path_within(tree, root->path) &&
            !(root->kind == ROOT_PROJECT && text_equal(tree, root->path)))
            return false;
    }
    return true;
}

bool recording_add_plan(const struct plan *plan, struct error *error)
{
    const struct host *host = plan->host;
    AUTO_FREE char *tools = host_project_state(host, TOOLS_STORE);
    mark_missing_repository(plan);
    if (plan->keeps_tools && !roots_contain(&plan->roots, ROOT_GRANT, tools) &&
        !roots_add(host, ROOT_GRANT, tools, error))
        return false;
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
        bool is_project = text_equal(rule->path, host->project);
        bool is_kept_cache = rule->access == PLAN_PRIVATE &&
                             !path_within(rule->source, plan->storage) &&
                             !path_within(rule->source, tools);
        bool has_controls = text_equal(rule->path, host->repository) &&
                            strings_contain(&plan->repositories, rule->path);
        bool is_part = !is_project && !has_controls &&
                       ((outer && outer->access == PLAN_WRITE) ||
                        (text_equal(rule->path, host->worktree_entry) &&
                         strings_contain(&plan->repositories, host->repository)));
        /* Only dgc's own git writes in the scratch directory. */
        if (!is_kept_cache &&
            (rule->access != PLAN_WRITE || is_part || text_equal(rule->path, host->scratch)))
            continue;
        AUTO_FREE char *root = xstrdup(is_kept_cache ? rule->source : rule->path);
        /* One root stands for all the worktrees of a project, each of which is TASKS/ID/tree. */
        for (int up = 0; is_project && host->parent && up < 2; up++)
            replace_text(&root, path_parent(root));
        enum root_kind kind =
            (is_project || has_controls) && !host->parent ? ROOT_PROJECT : ROOT_GRANT;
        if (!roots_contain(&plan->roots, kind, root) && !roots_add(host, kind, root, error))
            return false;
    }
    return true;
}
