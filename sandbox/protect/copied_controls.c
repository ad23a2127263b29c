#include "sandbox/protect/copied_controls.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/copies.h"
#include "sandbox/plan/edit.h"
#include "sandbox/protect/memory.h"
#include "sandbox/protect/tracked_controls.h"

/* A folder's copy leaves out a file that sandbox_hide names, as it does for a secret in .dgc/. */
static bool is_left_out(const struct survey *survey, const char *file, const char *folder)
{
    const struct plan_rule *rule = plan_rules_at(&survey->found, file);
    bool is_hidden = rule ? rule->access == PLAN_MASKED &&
                                text_equal(rule->reason, "sandbox_hide") && S_ISREG(file_mode(file))
                          : strings_contain(&survey->plan->memory->absent_hidden, file);
    return is_hidden && !text_equal(file, folder) && strings_contain(&survey->tree_folders, folder);
}

/* A copy would lift whatever the user, or a rule for a secret, has said of a path within it.
 * And commits in the copy of a repository would never reach the host. */
static bool holds_restriction(const struct survey *survey, const char *path)
{
    for (size_t i = 0; i < survey->restricted.count; i++) {
        if (path_within(survey->restricted.items[i], path) &&
            !is_left_out(survey, survey->restricted.items[i], path))
            return true;
    }
    for (size_t i = 0; i < survey->repositories.count; i++) {
        if (path_within(survey->repositories.items[i], path))
            return true;
    }
    const struct plan_rules *paths = &survey->plan->paths;
    for (size_t i = 0; i < paths->count; i++) {
        if (path_within(paths->items[i].path, path))
            return true;
    }
    return false;
}

/* A link or an absent entry has a watched rule, and stays as it is. */
static bool is_copyable(struct survey *survey, const char *path, mode_t type)
{
    const struct plan_rule *rule = plan_rules_at(&survey->found, path);
    return rule && rule->access == PLAN_PROTECTED && (survey_mode(survey, path) & S_IFMT) == type &&
           !holds_restriction(survey, path);
}

static void choose_settings(struct survey *survey, const char *git_dir)
{
    AUTO(strings) paths = {0};
    copies_list_settings(survey->plan->host, git_dir, &paths);
    const char *folder = paths.items[paths.count - 1];
    for (size_t i = 0; i + 1 < paths.count; i++) {
        if (!is_copyable(survey, paths.items[i], S_IFREG))
            return;
    }
    if (!holds_restriction(survey, folder))
        copies_set_settings_rules(survey->plan->host, git_dir, &survey->found);
}

/* A tracked folder may have no rule yet, since without a copy a checkout must be able to write it.
 */
static void choose_tracked(struct survey *survey, const char *folder)
{
    const struct plan *plan = survey->plan;
    const struct plan_rule *rule = plan_rules_at(&survey->found, folder);
    if (!tracked_controls_consider(survey, folder) || !copies_are_given(plan) ||
        (rule && rule->access != PLAN_PROTECTED) || !S_ISDIR(file_mode(folder)) ||
        holds_restriction(survey, folder))
        return;
    if (strings_contain(&plan->memory->without_copy, folder))
        survey_add(survey, PLAN_PROTECTED, folder, NULL, "a folder of hooks");
    else
        copies_set_folder_rule(plan->host, folder, &survey->found);
}

void copied_controls_choose(struct survey *survey)
{
    struct survey_memory *memory = survey_memory_of(survey->plan);
    bool are_given = copies_are_given(survey->plan);
    strings_release(&memory->without_room);
    for (size_t i = 0; i < survey->repositories.count; i++) {
        const char *git_dir = survey->repositories.items[i];
        AUTO(strings) files = {0};
        copies_list_settings(survey->plan->host, git_dir, &files);
        if (copies_have_room(survey->plan->host, git_dir)) {
            if (are_given && !strings_contain(&memory->without_copy, git_dir))
                choose_settings(survey, git_dir);
        } else if (is_copyable(survey, files.items[0], S_IFREG) &&
                   !plan_rules_over(&survey->found, git_dir)) {
            strings_add(&memory->without_room, git_dir);
        }
    }
    for (size_t i = 0; are_given && i < survey->pointers.count; i++) {
        const char *file = survey->pointers.items[i];
        if (is_copyable(survey, file, S_IFREG) && !strings_contain(&memory->without_copy, file))
            copies_set_pointer_rule(survey->plan->host, file, &survey->found);
    }
    for (size_t i = 0; i < survey->tree_folders.count; i++)
        choose_tracked(survey, survey->tree_folders.items[i]);
    for (size_t i = 0; are_given && i < survey->folders.count; i++) {
        const char *folder = survey->folders.items[i];
        if (is_copyable(survey, folder, S_IFDIR) && !strings_contain(&memory->without_copy, folder))
            copies_set_folder_rule(survey->plan->host, folder, &survey->found);
    }
}

void copied_controls_unwatch(struct plan *plan, const char *git_dir)
{
    AUTO(strings) paths = {0};
    copies_list_settings(plan->host, git_dir, &paths);
    strings_push(&paths, path_join(git_dir, "config.worktree"));
    strings_push(&paths, path_join(git_dir, "hooks"));
    for (size_t i = 0; i < paths.count; i++) {
        const struct plan_rule *rule = plan_rules_at(&plan->controls, paths.items[i]);
        if (rule && rule->access == PLAN_WATCHED && !rule->source)
            plan_rules_remove(&plan->controls, (size_t)(rule - plan->controls.items));
    }
}
