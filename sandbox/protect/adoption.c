#include "sandbox/protect/adoption.h"

#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/folder.h"
#include "sandbox/git/layout.h"
#include "sandbox/protect/disarm.h"
#include "sandbox/protect/sweep.h"
#include "sandbox/protect/tolerance.h"

/* A repository that a command made cannot be refused, as `git init` must work. */
void adoption_announce(struct plan *plan, const char *git_dir, const struct timespec *idle_since,
                       struct strings *notices)
{
    if (loose_holds(&survey_memory_of(plan)->loose, git_dir))
        return;
    strings_format(
        notices,
        "%s is a new repository. From now on its config and hooks are protected from commands.",
        git_dir);
    AUTO_FREE char *alternates = path_join(git_dir, GIT_ALTERNATES);
    const struct inspection inspection = {plan, .notices = notices, .idle_since = idle_since};
    if (!inspection_is_users(&inspection, alternates) &&
        !tolerance_allows(plan, alternates, notices))
        sweep_set_aside(plan, alternates, "a list of other repositories to read", notices);
}

static bool is_adopted(const struct protected_git *now, const struct protected_git *before,
                       const char *path)
{
    AUTO_FREE char *place = path_parent(path);
    if (text_equal(path_name(path), ".git"))
        return !protected_git_find(before, place);
    while (!text_equal(place, "/") && !strings_contain(&now->git_dirs, place))
        replace_text(&place, path_parent(place));
    return !text_equal(place, "/") && !strings_contain(&before->git_dirs, place);
}

static void cut_hard_links(const struct plan *plan, const struct protected_git *before,
                           struct strings *notices)
{
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        AUTO(error) error = {0};
        if ((rule->access == PLAN_PROTECTED || rule->access == PLAN_COPIED) &&
            is_adopted(&plan->memory->git, before, rule->path) &&
            !folder_cut_hard_links(rule->path, &error))
            strings_format(notices, "%s has a second name, by which commands can change it: %s.",
                           rule->path, error.message);
    }
}

void adoption_disarm(struct inspection *inspection)
{
    const struct protected_git *before = inspection->trusted;
    const struct protected_git *now = &inspection->plan->memory->git;
    for (size_t i = 0; i < now->count; i++) {
        const char *tree = now->checkouts[i].tree;
        AUTO(checkout) checkout = {0};
        if (!protected_git_find(before, tree))
            disarm_tree(inspection, tree, &checkout);
    }
    bool has_same_git_dirs = strings_equal(&before->git_dirs, &now->git_dirs);
    for (size_t i = 0; !has_same_git_dirs && i < now->git_dirs.count; i++)
        disarm_git_dir(inspection, now->git_dirs.items[i], NULL);
    if (now->count != before->count || !has_same_git_dirs)
        cut_hard_links(inspection->plan, before, inspection->notices);
}
