#include "sandbox/protect/git_targets.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/git/programs.h"
#include "sandbox/protect/memory.h"

static const char target_reason[] = "a file that git's configuration runs or includes";

struct targets {
    struct survey *survey;
    const struct git_place *place;
    size_t hash_size;
    struct git_programs programs;
};

/* husky's generated hooks ignore themselves, and are nobody's source whatever the index says. */
static bool ignores_itself(const char *directory)
{
    AUTO_FREE char *file = path_join(directory, ".gitignore");
    AUTO_FREE char *content = file_read_trimmed(file);
    return text_equal(content, "*");
}

static bool is_tracked(const struct targets *targets, const char *path)
{
    struct plan *plan = targets->survey->plan;
    struct survey_memory *memory = plan->memory;
    const struct git_place *place = targets->place;
    const char *relative = place->tree && place->git_dir ? path_below(path, place->tree) : NULL;
    bool was_untracked = strings_contain(&memory->untracked, path);
    if (strings_contain(&memory->tracked, path))
        return true;
    if (!relative || path_within(relative, ".git") ||
        (was_untracked &&
         !survey_memory_may_list(memory, place->git_dir, targets->hash_size, relative)) ||
        ignores_itself(path))
        return false;
    bool tracked = git_index_tracks(place->git_dir, targets->hash_size, relative);
    if (!was_untracked) {
        strings_add(tracked ? &memory->tracked : &memory->untracked, path);
        return tracked;
    }
    AUTO_FREE char *warning =
        xformat("%s, which git runs or includes, has been added to the index. "
                "If it stays there, commands can change it from the next launch on.",
                path);
    const struct plan_rule *rule = plan_rules_over(&plan->controls, path);
    bool is_copied = (rule && rule->access == PLAN_COPIED &&
                      tracked_folders_find(&memory->tracked_folders, rule->path)) ||
                     tracked_folders_find(&memory->tracked_folders, path);
    if (tracked && !is_copied)
        strings_add_once(&plan->warnings, warning);
    return false;
}

/* A checkout must update a tracked file, so that stays writable unless its folder gets a copy. */
static void protect_target(struct targets *targets, const char *path)
{
    AUTO(route) route = {0};
    if (survey_locate(targets->survey, path, &route) && !is_tracked(targets, route.real))
        survey_protect_route(targets->survey, &route, target_reason);
}

/* Returns the absolute path of a file that a setting names. The caller frees it. */
static char *expand(const struct targets *targets, const char *name)
{
    const struct git_place *place = targets->place;
    return path_expand(name, place->tree ? place->tree : place->git_dir,
                       targets->survey->plan->host->home);
}

static void note_program(struct targets *targets, const char *path)
{
    strings_add_once(&targets->survey->plan->memory->git_programs, path);
    git_programs_add_interpreter(&targets->programs, path);
}

/* husky's generated hooks lie in `_`, and run the scripts in the folder above. */
static void offer_hook_folder(struct targets *targets, const char *hooks)
{
    AUTO(route) route = {0};
    if (!survey_locate(targets->survey, hooks, &route))
        return;
    if (text_equal(path_name(route.real), "_"))
        strings_push(&targets->survey->tree_folders, path_parent(route.real));
    strings_add(&targets->survey->tree_folders, route.real);
}

/* Only a whole folder can have a copy, and one that is not named for hooks holds other scripts. */
static void offer_folder_of_script(struct targets *targets, const char *link)
{
    AUTO_FREE char *script = route_real_path(link);
    AUTO_FREE char *folder = script ? path_parent(script) : NULL;
    AUTO_FREE char *name = folder ? text_lowered(path_name(folder)) : NULL;
    if (name && text_holds_any(name, (const char *const[]){"hook", "husky", NULL}))
        strings_add_once(&targets->survey->tree_folders, folder);
}

/* A link may lead out of a protected directory, and a tracked one may hold untracked hooks. */
static void protect_each_hook(struct targets *targets, const char *hooks)
{
    AUTO(strings) names = {0};
    const struct plan *plan = targets->survey->plan;
    /* Hooks outside the project cannot be changed, but their interpreters may lie in it. */
    if (path_within(hooks, plan->host->project))
        survey_list(targets->survey, hooks, &names);
    else
        directory_list(AT_FDCWD, hooks, &names);
    const struct strings *tracked = &plan->memory->tracked;
    AUTO_FREE char *real = names.count && tracked->count ? route_real_path(hooks) : NULL;
    bool writable = real && strings_contain(tracked, real);
    for (size_t i = 0; i < names.count; i++) {
        if (text_ends_with(names.items[i], ".sample"))
            continue;
        AUTO_FREE char *hook = path_join(hooks, names.items[i]);
        mode_t mode = file_mode(hook);
        if (writable || S_ISLNK(mode))
            protect_target(targets, hook);
        if (S_ISLNK(mode))
            offer_folder_of_script(targets, hook);
        if (mode & S_IXUSR)
            note_program(targets, hook);
    }
}

/* Returns true if there is a program at `path`, at which a search of PATH would end. */
static bool protect_program(struct targets *targets, const char *path)
{
    struct stat status = {0};
    if (file_target_status(path, &status) && !S_ISREG(status.st_mode))
        return false;
    protect_target(targets, path);
    if (status.st_mode)
        note_program(targets, path);
    return status.st_mode & S_IXUSR;
}

static void protect_command(struct targets *targets, const char *name)
{
    const struct strings *search_path = &targets->survey->plan->memory->search_path;
    if (strchr(name, '/')) {
        AUTO_FREE char *path = expand(targets, name);
        protect_program(targets, path);
        return;
    }
    for (size_t i = 0; i < search_path->count; i++) {
        AUTO_FREE char *directory = expand(targets, search_path->items[i]);
        AUTO_FREE char *path = path_join(directory, name);
        if (protect_program(targets, path))
            return;
    }
}

/* Protects those of the `names` that are files with all the `permissions`. */
static void protect_existing(struct targets *targets, const struct strings *names,
                             mode_t permissions)
{
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *path = expand(targets, names->items[i]);
        struct stat status;
        if (file_target_status(path, &status) && (status.st_mode & permissions) == permissions)
            protect_program(targets, path);
    }
}

/* Every value counts, not only the last: which include applies can change with the branch. */
static void protect_named_in(struct targets *targets, const struct git_config *config)
{
    strings_extend(&targets->survey->plan->memory->config_files, &config->files);
    for (size_t i = 0; i < config->files.count; i++)
        protect_target(targets, config->files.items[i]);
    for (size_t i = 0; i < config->count; i++) {
        const struct git_setting *setting = &config->settings[i];
        if (!text_equal(setting->key, "core.hookspath")) {
            git_programs_add_setting(&targets->programs, setting);
        } else if (*setting->value) {
            AUTO_FREE char *hooks = expand(targets, git_path_value(setting->value));
            protect_target(targets, hooks);
            strings_push(&targets->survey->folders, path_tidy(hooks));
            offer_hook_folder(targets, hooks);
            protect_each_hook(targets, hooks);
        }
    }
}

static void protect_named_by_repository(struct targets *targets, struct git_config *config)
{
    AUTO_FREE char *shared = path_join(targets->place->common_dir, "config");
    AUTO_FREE char *own = path_join(targets->place->git_dir, "config.worktree");
    AUTO_FREE char *hooks = path_join(targets->place->common_dir, "hooks");
    if (!git_config_read(config, shared, survey_first_error(targets->survey)) ||
        !git_config_read(config, own, survey_first_error(targets->survey)))
        return;
    targets->hash_size = git_config_hash_size(config);
    protect_named_in(targets, config);
    if (S_ISLNK(survey_mode(targets->survey, hooks)))
        offer_hook_folder(targets, hooks);
    protect_each_hook(targets, hooks);
}

size_t git_targets_survey(struct survey *survey, const struct git_config *user_config,
                          const struct git_place *place)
{
    struct targets targets = {survey, place, .hash_size = GIT_SHA1_SIZE};
    struct git_programs *programs = &targets.programs;
    AUTO(git_config) config = {.home = user_config->home};
    if (place->git_dir)
        protect_named_by_repository(&targets, &config);
    protect_named_in(&targets, user_config);
    git_programs_add_defaults(programs, survey->plan->host);
    protect_existing(&targets, &programs->guesses, S_IXUSR);
    protect_existing(&targets, &programs->operands, 0);
    /* The list grows by each script's interpreter. */
    for (size_t i = 0; i < programs->commands.count; i++)
        protect_command(&targets, programs->commands.items[i]);
    git_programs_release(programs);
    return targets.hash_size;
}

void git_targets_find_search_path(const struct host *host, struct strings *directories)
{
    const char *list = variables_get_filled(&host->environment, "PATH");
    size_t needed = 0;
    for (const char *at = list; at; at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL) {
        size_t length = strcspn(at, ":");
        char *directory = length ? xstrndup(at, length) : xstrdup(".");
        AUTO(route) route = {0};
        strings_push(directories, directory);
        if (*directory != '/' ||
            (route_find(&route, directory, NULL) && route_touches(&route, host->project)))
            needed = directories->count;
    }
    while (directories->count > needed)
        strings_remove(directories, needed);
}
