#include "sandbox/planning/concealment.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/layout.h"
#include "sandbox/hidden_files.h"
#include "sandbox/plan/stores.h"

static const char others_reason[] = "files that are not this project's";
const char concealment_store_reason[] = "a credential store";

void concealment_list(const struct plan *plan, const struct strings *stores,
                      struct strings *concealed)
{
    const struct host *host = plan->host;
    strings_add(concealed, host->state);
    strings_push(concealed, path_parent(plan->storage));
    strings_extend(concealed, stores);
    if (!host->parent)
        return;
    AUTO(git_layout) layout = {0};
    AUTO_FREE char *task = path_parent(host->project);
    AUTO_FREE char *tasks = path_parent(task);
    strings_add_each(concealed, host->parent->project, tasks, NULL);
    if (git_layout_find_on(&layout, host->parent, host->parent->project, NULL) &&
        layout.kind == GIT_LINKED)
        strings_add(concealed, layout.common_dir);
    if (layout.parent_tree && !path_within(host->home, layout.parent_tree))
        strings_add(concealed, layout.parent_tree);
}

static bool needs_cover(const struct plan *plan, const char *path)
{
    return plan_shows(plan, path) && !plan_rules_at(&plan->paths, path) &&
           !path_within(path, plan->host->project) && file_mode(path);
}

/*
 * Makes a mount of each writable directory on the way to `path`. Renaming one would move the rule
 * for `path` along, and leave its place free for the next launch and for the user's programs.
 */
static void pin_parents(struct plan *plan, const char *path)
{
    const struct plan_rule *above = plan_rules_above(&plan->paths, path);
    if (plan->layout != LAYOUT_MOUNTED || !above || above->access != PLAN_WRITE)
        return;
    const struct plan_rule outer = *above;
    AUTO_FREE char *parent = path_parent(path);
    for (; !text_equal(parent, outer.path); replace_text(&parent, path_parent(parent)))
        plan_rules_set(&plan->paths, PLAN_WRITE, parent, NULL, outer.reason);
}

static void restrict_path(struct plan *plan, enum plan_access access, const char *path,
                          const char *reason)
{
    plan_rules_set(&plan->paths, access, path, NULL, reason);
    pin_parents(plan, path);
}

static void cover(struct plan *plan, const char *path, const char *reason)
{
    restrict_path(plan, file_is_directory(path) ? PLAN_HIDDEN : PLAN_MASKED, path, reason);
}

/* People link their settings into a folder of dotfiles, which they may grant. */
static void protect_own_settings(struct plan *plan)
{
    static const char *const names[] = {OWN_SETTINGS};
    for (size_t i = 0; plan->policy.write_allow.count && i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(plan->host->state, names[i]);
        AUTO_FREE char *real = route_real_path(path);
        const struct plan_rule *rule = real ? plan_rules_over(&plan->paths, real) : NULL;
        if (rule && rule->access == PLAN_WRITE && !path_within(real, plan->host->project))
            restrict_path(plan, PLAN_READ, real, "your dgc settings");
    }
}

static void cover_credentials(struct plan *plan, const char *path)
{
    if (!needs_cover(plan, path))
        return;
    strings_format(&plan->warnings,
                   "%s holds credentials, so it stays hidden inside %s. To show it, grant it by "
                   "name, with /sandbox allow read|write.",
                   path, plan_rules_over(&plan->paths, path)->path);
    cover(plan, path, concealment_store_reason);
}

static void hide_shown(struct plan *plan, const char *real)
{
    for (size_t i = plan->paths.count; i-- > 0;) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if ((rule->access == PLAN_READ || rule->access == PLAN_CACHE) &&
            path_within(rule->path, real) && !text_equal(rule->path, plan->host->project))
            plan_rules_remove(&plan->paths, i);
    }
    if (plan_shows(plan, real))
        plan_rules_set(&plan->paths, PLAN_MASKED, real, NULL, "sandbox_hide");
}

/* Under read-only no command can move a mask, so one holds outside the project too. */
static void hide_outside_project(struct plan *plan)
{
    const char *project = plan->host->project;
    for (size_t i = 0; i < plan->policy.hide.count; i++) {
        AUTO_FREE char *path = plan_expand(plan, plan->policy.hide.items[i]);
        AUTO_FREE char *real = route_real_path(path);
        if (real && !path_within(real, project) && !path_within(project, real))
            hide_shown(plan, real);
    }
}

/* What the parent may not see in a directory that it shares, its sub-agent may not see either. */
static void apply_parents_hide(struct plan *plan)
{
    const struct host *parent = plan->host->parent;
    AUTO(strings) hidden = {0};
    hidden_files_expand(parent, &plan->policy.hide, &hidden);
    for (size_t i = 0; i < hidden.count; i++) {
        AUTO_FREE char *path = path_expand(hidden.items[i], parent->project, parent->home);
        AUTO_FREE char *real = route_real_path(path);
        if (real && path_within(real, parent->project))
            hide_shown(plan, real);
    }
}

void concealment_apply(struct plan *plan, const struct strings *stores,
                       const struct strings *concealed)
{
    /* The state comes first, so that the keys in it need no notice of their own. */
    if (needs_cover(plan, plan->host->state))
        cover(plan, plan->host->state, others_reason);
    if (plan->layout != LAYOUT_OPEN) {
        for (size_t i = 0; i < stores->count; i++)
            cover_credentials(plan, stores->items[i]);
        AUTO_FREE char *keys = path_join(plan->host->state, "secrets.json");
        AUTO_FREE char *real_keys = route_locate(keys);
        cover_credentials(plan, real_keys);
    }
    for (size_t i = 0; i < concealed->count; i++) {
        if (needs_cover(plan, concealed->items[i]) && S_ISDIR(file_mode(concealed->items[i])))
            cover(plan, concealed->items[i], others_reason);
    }
    protect_own_settings(plan);
    pin_parents(plan, plan->host->project);
    if (plan->host->repository)
        pin_parents(plan, plan->host->repository);
    for (size_t i = 0; i < plan->repositories.count; i++)
        pin_parents(plan, plan->repositories.items[i]);
    if (plan->host->parent)
        apply_parents_hide(plan);
    if (plan->policy.mode == SANDBOX_READ_ONLY)
        hide_outside_project(plan);
}
