#include "sandbox/protect/controls.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/hiding.h"
#include "sandbox/plan/edit.h"
#include "sandbox/plan/stores.h"
#include "sandbox/protect/copied_controls.h"
#include "sandbox/protect/git_controls.h"
#include "sandbox/protect/memory.h"
#include "sandbox/protect/nested.h"
#include "sandbox/protect/survey.h"
#include "sandbox/protect/tracked_controls.h"

/* Settings and the scripts of hooks lie no deeper. Trust, which a change ends, covers the rest. */
enum {
    MAX_SETTINGS_DEPTH = 2
};

/* Each match costs a mount, and bubblewrap takes only so many arguments. */
enum {
    MAX_MATCHES = 1000
};

/* People keep dgc's settings in a repository of dotfiles, which may be the project. */
static void survey_own_files(struct survey *survey)
{
    static const char reason[] = "your dgc settings";
    static const char *const names[] = {OWN_SETTINGS, "secrets.json"};
    const struct host *host = survey->plan->host;
    survey_mask(survey, host->state_as_given, reason);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(host->state, names[i]);
        AUTO(route) route = {0};
        if (survey_locate(survey, path, &route)) {
            survey_protect_route(survey, &route, reason);
            strings_add(&survey->restricted, route.real);
        }
        if (text_equal(names[i], "secrets.json"))
            survey_mask(survey, path, reason);
    }
}

/* dgc follows a link in the project's settings, so what it leads to is a control file too. */
static void survey_settings(struct survey *survey, const char *path, int depth)
{
    AUTO(route) route = {0};
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    if (!survey_locate(survey, path, &route))
        return;
    if (!depth)
        strings_add(&survey->tree_folders, route.real);
    if (!depth || route.links.count)
        survey_protect_route(survey, &route, "the project's dgc settings");
    if (S_ISDIR(route.mode) && depth < MAX_SETTINGS_DEPTH &&
        !path_within(survey->plan->host->project, route.real))
        directory_list_kinds(AT_FDCWD, route.real, &names, &others);
    for (size_t i = 0; i < others.count; i++) {
        AUTO_FREE char *entry = path_join(route.real, others.items[i]);
        survey_settings(survey, entry, depth + 1);
    }
}

static bool survey_listed(struct survey *survey, const struct strings *paths, const char *key,
                          void (*add)(struct survey *, const char *, const char *),
                          struct error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *path = plan_expand(survey->plan, paths->items[i]);
        AUTO(route) route = {0};
        if (!route_find(&route, path, error))
            return error_wrap(error, "%s", key);
        const struct plan *plan = survey->plan;
        bool inside = !text_is_empty(path_below(route.real, plan->host->project));
        /* What the sandbox hides anyway needs no rule. */
        bool is_moot = add == survey_mask && !route.mode && plan->policy.mode == SANDBOX_READ_ONLY;
        if (!inside && !is_moot && !plan->host->parent && plan_shows(plan, route.real))
            return error_set(error, "%s takes paths inside the project, and %s is not one.", key,
                             paths->items[i]);
        add(survey, path, key);
        strings_add(&survey->restricted, route.real);
        if (add == survey_mask && inside && !route.mode)
            strings_add(&plan->memory->absent_hidden, route.real);
    }
    return true;
}

/* Only the project is searched, so a grant would show what a pattern is meant to hide elsewhere. */
static bool check_reach(const struct plan *plan, const struct strings *grants, struct error *error)
{
    const struct strings *entries = &plan->policy.hide;
    for (size_t i = 0; entries->count && !plan->host->parent && i < grants->count; i++) {
        AUTO_FREE char *given = plan_expand(plan, grants->items[i]);
        AUTO_FREE char *real = route_real_path(given);
        for (size_t j = 0; real && j < entries->count; j++) {
            if (hiding_reaches(plan->host, entries->items[j], real))
                return error_set(error,
                                 "the patterns of sandbox_hide hold only in the project, so %s "
                                 "would hide nothing in the granted %s.\nFix: drop that pattern "
                                 "with /sandbox unhide, "
                                 "and grant only what commands may read.",
                                 entries->items[j], real);
        }
    }
    return true;
}

static bool survey_matches(struct survey *survey, struct error *error)
{
    const struct plan *plan = survey->plan;
    const struct strings *paths = &plan->memory->matched.paths;
    if (paths->count > MAX_MATCHES)
        return error_set(error,
                         "the patterns of sandbox_hide match over %d paths, such as %s.\nFix: "
                         "drop them with /sandbox unhide, and hide narrower ones or their folder.",
                         MAX_MATCHES, paths->items[MAX_MATCHES]);
    if (strings_contain(paths, plan->host->project))
        return error_set(error, "cannot list %s, to find the files to hide.", plan->host->project);
    for (size_t i = 0; i < paths->count; i++) {
        AUTO(route) route = {0};
        /* A link that leads in a circle gives nothing to read. */
        if (!S_ISLNK(file_mode(paths->items[i])) || route_find(&route, paths->items[i], NULL))
            survey_mask(survey, paths->items[i], "sandbox_hide");
    }
    return true;
}

/* Returns false for a rule that the read-only mode or a wider rule in `kept` makes redundant. */
static bool is_needed(const struct plan *plan, const struct plan_rules *kept,
                      const struct plan_rule *rule)
{
    const struct plan_rule *outer = plan_rules_above(kept, rule->path);
    bool writable =
        plan->policy.mode != SANDBOX_READ_ONLY && (!outer || outer->access == PLAN_PINNED);
    if (rule->access == PLAN_MASKED)
        return !outer || outer->access <= PLAN_PROTECTED;
    return writable;
}

/* A mount moves along with a renamed parent, which would leave its path free for another file. */
static void pin_parents(const struct plan *plan, struct plan_rules *kept, const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    if (text_equal(parent, plan_control_root(plan, parent)) || plan_rules_at(kept, parent))
        return;
    pin_parents(plan, kept, parent);
    const struct plan_rule pin = {.access = PLAN_PINNED, .path = parent};
    if (is_needed(plan, kept, &pin))
        plan_rules_set(kept, PLAN_PINNED, parent, NULL, "a directory that holds a protected file");
}

static void replace_controls(struct plan *plan, const struct plan_rules *found)
{
    plan_rules_release(&plan->controls);
    for (size_t i = 0; i < found->count; i++) {
        const struct plan_rule *rule = &found->items[i];
        if (!is_needed(plan, &plan->controls, rule))
            continue;
        if (rule->access != PLAN_WATCHED || rule->source)
            pin_parents(plan, &plan->controls, rule->path);
        plan_rules_set(&plan->controls, rule->access, rule->path, rule->source, rule->reason);
    }
}

static void carry_watches(struct survey *survey, const struct plan_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct plan_rule *rule = &rules->items[i];
        if (rule->access != PLAN_WATCHED ||
            strings_contain(&survey->plan->memory->activity.admitted, rule->path))
            continue;
        survey_add(survey, rule->access, rule->path, rule->source, rule->reason);
        plan_rules_set(&survey->carried, rule->access, rule->path, rule->source, rule->reason);
    }
}

static void note_displaced(struct plan *plan, const struct plan_rules *carried)
{
    plan_rules_release(&plan->memory->displaced);
    for (size_t i = 0; i < carried->count; i++) {
        const struct plan_rule *rule = &carried->items[i];
        if (!plan_rules_at(&plan->controls, rule->path))
            plan_rules_set(&plan->memory->displaced, rule->access, rule->path, rule->source,
                           rule->reason);
    }
}

static bool find_controls(struct plan *plan, bool commands_running, struct error *error)
{
    AUTO(survey) survey = {.plan = plan};
    strings_release(&survey_memory_of(plan)->absent_hidden);
    if (commands_running) {
        carry_watches(&survey, &plan->controls);
        carry_watches(&survey, &plan->memory->displaced);
    }
    /* This comes first, since new repositories must be found even if the rest fails. */
    if (plan->policy.mode != SANDBOX_READ_ONLY)
        git_controls_survey(&survey, commands_running);
    if (!survey_listed(&survey, &plan->policy.protect, "sandbox_protect", survey_protect, error) ||
        !survey_listed(&survey, &plan->policy.hide, "sandbox_hide", survey_mask, error) ||
        !check_reach(plan, &plan->policy.read_allow, error) ||
        !check_reach(plan, &plan->policy.write_allow, error) || !survey_matches(&survey, error))
        return false;
    AUTO_FREE char *settings = path_join(plan->host->project, ".dgc");
    survey_settings(&survey, settings, 0);
    survey_own_files(&survey);
    if (survey.error.message) {
        return error_set(error,
                         "cannot protect the project's control files: %s.\nFix: make that path "
                         "readable to you, or remove it.",
                         survey.error.message);
    }
    copied_controls_choose(&survey);
    replace_controls(plan, &survey.found);
    note_displaced(plan, &survey.carried);
    return true;
}

/* Returns NULL if a config has changed since the survey began. The caller frees the result. */
static char *stamp_configs(const struct survey_memory *memory)
{
    AUTO(buffer) stamps = {0};
    for (size_t i = 0; i < memory->config_files.count; i++) {
        struct stat status = {0};
        file_target_status(memory->config_files.items[i], &status);
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        /* A time that is still to come is from another clock, and says nothing. */
        if (stamp_is_after(&status, memory->surveyed_at) && !stamp_is_after(&status, now))
            return NULL;
        stamp_describe(&stamps, &status);
    }
    return buffer_take(&stamps);
}

bool controls_survey(struct plan *plan, bool commands_running, struct error *error)
{
    struct survey_memory *memory = survey_memory_of(plan);
    nested_renew(plan);
    survey_memory_renew_matches(plan);
    memory->has_new_matches = false;
    read_set_expire(&memory->survey);
    read_set_release(&memory->steps);
    strings_release(&memory->config_files);
    clock_gettime(CLOCK_REALTIME, &memory->surveyed_at);
    memory->surveyed_busy = commands_running;
    memory->has_unmounted_copy = false;
    memory->surveys++;
    size_t tracked = memory->tracked.count;
    watcher_begin(memory->watcher, &memory->survey);
    bool found = find_controls(plan, commands_running, error);
    /* A new verdict that a path is tracked is an input of the next survey. */
    survey_step_end(plan, found && memory->tracked.count == tracked);
    strings_sort_unique(&memory->config_files);
    replace_text(&memory->config_stamps, stamp_configs(memory));
    return found;
}

/* What a survey adopts while no command runs stays protected while some do, but not the reverse. */
bool controls_are_current(struct plan *plan, bool commands_running)
{
    struct survey_memory *memory = survey_memory_of(plan);
    if (!commands_running && memory->surveyed_busy)
        return false;
    nested_renew(plan);
    if (watcher_is_on(memory->watcher))
        survey_memory_renew_matches(plan);
    return watcher_is_current(memory->watcher, &memory->survey);
}

bool controls_predate_a_config(struct plan *plan)
{
    const struct survey_memory *memory = survey_memory_of(plan);
    if (!memory->surveys || !survey_step_begin(plan, "configs"))
        return false;
    AUTO_FREE char *stamps = stamp_configs(memory);
    bool are_same = stamps && text_equal(stamps, memory->config_stamps);
    survey_step_end(plan, are_same);
    return !are_same;
}

/* Only a whole survey tells the user that an untracked program has been added to the index. */
bool controls_have_nothing_to_adopt(struct plan *plan)
{
    struct survey_memory *memory = survey_memory_of(plan);
    memory->follows_commands = true;
    return plan->policy.mode == SANDBOX_ON && !memory->surveyed_busy && !memory->untracked.count &&
           !memory->has_unmounted_copy && !memory->activity.admitted.count &&
           !tracked_controls_have_appeared(plan) && !controls_predate_a_config(plan) &&
           git_controls_know_each_repository(plan);
}
