#include "sandbox/protect/git_controls.h"

#include <errno.h>
#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "sandbox/git/index.h"
#include "sandbox/git/layout.h"

static const char control_reason[] = "a control file of git";
static const char target_reason[] = "a file that git's configuration runs or includes";

/* Submodule names may hold slashes, and submodules nest. */
enum {
    MAX_DEPTH = 32
};

struct git_survey {
    struct survey *survey;
    const char *project;
    struct git_config user_config;
    struct strings visited;
};

/* One working tree and its repository. `tree` is NULL where nothing is checked out. */
struct checkout {
    const char *tree;
    const char *git_dir;
    const char *common_dir;
    size_t hash_size;
};

static void survey_tree(struct git_survey *git, const char *tree);
static void survey_repository(struct git_survey *git, const char *git_dir, int depth);

/* Returns where to record a failure, or NULL if the survey has one already. */
static struct error *first_error(const struct git_survey *git)
{
    return git->survey->error.message ? NULL : &git->survey->error;
}

static void list(const struct git_survey *git, const char *directory, struct strings *names)
{
    AUTO(route) route = {0};
    if (survey_locate(git->survey, directory, &route) && S_ISDIR(route.mode) &&
        path_within(route.real, git->project) && !directory_list(AT_FDCWD, route.real, names) &&
        !file_is_missing(errno))
        error_system(first_error(git), "cannot list %s", directory);
}

/* husky's generated hooks ignore themselves, and are nobody's source whatever the index says. */
static bool ignores_itself(const char *directory)
{
    AUTO_FREE char *file = path_join(directory, ".gitignore");
    AUTO_FREE char *content = file_read_trimmed(file);
    return text_equal(content, "*");
}

static bool is_tracked(struct plan *plan, const struct checkout *checkout, const char *path)
{
    const char *relative = checkout->tree ? path_below(path, checkout->tree) : NULL;
    bool was_untracked = strings_contain(&plan->untracked, path);
    if (strings_contain(&plan->tracked, path))
        return true;
    if (!relative || path_within(relative, ".git") || (was_untracked && !plan->rereads_index) ||
        ignores_itself(path))
        return false;
    bool tracked = git_index_tracks(checkout->git_dir, checkout->hash_size, relative);
    if (!was_untracked) {
        strings_add(tracked ? &plan->tracked : &plan->untracked, path);
        return tracked;
    }
    AUTO_FREE char *warning =
        xformat("%s, which git runs or includes, has been added to the index. "
                "If it stays there, commands can change it from the next launch on.",
                path);
    if (tracked)
        strings_add_once(&plan->warnings, warning);
    return false;
}

/* A tracked file stays writable: a checkout must update it, and a diff shows any change. */
static void protect_target(struct git_survey *git, const struct checkout *checkout,
                           const char *path)
{
    AUTO(route) route = {0};
    if (survey_locate(git->survey, path, &route) &&
        !is_tracked(git->survey->plan, checkout, route.real))
        survey_protect_route(git->survey, &route, target_reason);
}

/* A link may lead out of a protected directory, and a tracked one may hold untracked hooks. */
static void protect_each_hook(struct git_survey *git, const struct checkout *checkout,
                              const char *hooks)
{
    AUTO(strings) names = {0};
    list(git, hooks, &names);
    const struct strings *tracked = &git->survey->plan->tracked;
    AUTO_FREE char *real = names.count && tracked->count ? route_real_path(hooks) : NULL;
    bool writable = real && strings_contain(tracked, real);
    for (size_t i = 0; i < names.count; i++) {
        if (text_ends_with(names.items[i], ".sample"))
            continue;
        AUTO_FREE char *hook = path_join(hooks, names.items[i]);
        if (writable || S_ISLNK(file_mode(hook)))
            protect_target(git, checkout, hook);
    }
}

/* Every value counts, not only the last: which include applies can change with the branch. */
static void protect_targets_of(struct git_survey *git, const struct checkout *checkout,
                               const struct git_config *config)
{
    for (size_t i = 0; i < config->files.count; i++)
        protect_target(git, checkout, config->files.items[i]);
    for (size_t i = 0; i < config->count; i++) {
        const struct git_setting *setting = &config->settings[i];
        bool hooks = text_equal(setting->key, "core.hookspath");
        bool monitor = false;
        if (text_equal(setting->key, "core.fsmonitor"))
            monitor = !text_to_switch(setting->value, &(bool){false});
        if ((!hooks && !monitor) || !*setting->value)
            continue;
        const char *base = checkout->tree ? checkout->tree : checkout->git_dir;
        AUTO_FREE char *path = path_expand(setting->value, base, config->home);
        protect_target(git, checkout, path);
        protect_each_hook(git, checkout, path);
    }
}

static void survey_targets(struct git_survey *git, struct checkout checkout)
{
    AUTO(git_config) config = {.home = git->user_config.home};
    AUTO_FREE char *shared = path_join(checkout.common_dir, "config");
    AUTO_FREE char *own = path_join(checkout.git_dir, "config.worktree");
    AUTO_FREE char *hooks = path_join(checkout.common_dir, "hooks");
    if (!git_config_read(&config, shared, first_error(git)) ||
        !git_config_read(&config, own, first_error(git)))
        return;
    checkout.hash_size = git_config_hash_size(&config);
    protect_targets_of(git, &checkout, &git->user_config);
    protect_targets_of(git, &checkout, &config);
    protect_each_hook(git, &checkout, hooks);
}

/* `git gc` must write in a record, but would prune one whose pointer it cannot see. */
static void protect_record(struct git_survey *git, const char *record, const char *pointer)
{
    static const char reason[] = "the record of a linked worktree";
    static const char *const names[] = {"commondir", "gitdir", "config.worktree"};
    AUTO_FREE char *real = pointer ? route_real_path(pointer) : NULL;
    if (real && !plan_shows(git->survey->plan, real))
        survey_protect(git->survey, record, reason);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(record, names[i]);
        survey_protect(git->survey, path, reason);
    }
}

static void survey_worktrees(struct git_survey *git, const char *git_dir)
{
    AUTO_FREE char *records = path_join(git_dir, "worktrees");
    AUTO(strings) names = {0};
    list(git, records, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *record = path_join(records, names.items[i]);
        AUTO_FREE char *pointer = git_read_path(record, "gitdir");
        protect_record(git, record, pointer);
        AUTO_FREE char *tree = pointer ? path_parent(pointer) : NULL;
        if (tree)
            survey_tree(git, tree);
    }
}

static bool has_config(const char *directory)
{
    AUTO_FREE char *config = path_join(directory, "config");
    mode_t mode = file_mode(config);
    return mode && !S_ISDIR(mode);
}

/* A repository is known by its config, the one part of it that a command cannot remove. */
static void survey_modules(struct git_survey *git, const char *directory, int depth)
{
    static const char *const contents[] = {"objects", "refs",      "logs",    "hooks", "info",
                                           "lfs",     "worktrees", "modules", NULL};
    bool in_repository = has_config(directory);
    AUTO(strings) names = {0};
    list(git, directory, &names);
    for (size_t i = 0; i < names.count && depth < MAX_DEPTH; i++) {
        AUTO_FREE char *module = path_join(directory, names.items[i]);
        if (!S_ISDIR(file_mode(module)))
            continue;
        if (has_config(module))
            survey_repository(git, module, depth + 1);
        if (!in_repository || !text_in(names.items[i], contents))
            survey_modules(git, module, depth + 1);
    }
}

static bool first_visit(struct git_survey *git, const char *path)
{
    if (!path_within(path, git->project) || strings_contain(&git->visited, path))
        return false;
    strings_add(&git->visited, path);
    return true;
}

/* A sub-agent could hide work from the merge in a stash, or in a commit that skips its hook. */
static void protect_references(struct git_survey *git, const char *git_dir)
{
    static const char *const names[] = {"HEAD", "refs", "packed-refs"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(git_dir, names[i]);
        survey_protect(git->survey, path, "a reference, which a sub-agent cannot change");
    }
}

static void survey_repository(struct git_survey *git, const char *git_dir, int depth)
{
    static const char *const names[] = {"config", "hooks", "commondir", "config.worktree",
                                        GIT_ALTERNATES};
    if (!first_visit(git, git_dir))
        return;
    strings_add_once(&git->survey->plan->repositories, git_dir);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(git_dir, names[i]);
        survey_protect(git->survey, path, control_reason);
    }
    if (git->survey->plan->host->parent)
        protect_references(git, git_dir);
    AUTO_FREE char *modules = path_join(git_dir, "modules");
    survey_modules(git, modules, depth);
    survey_worktrees(git, git_dir);
    AUTO_FREE char *tree = depth ? git_configured_tree(git_dir) : NULL;
    if (tree)
        survey_tree(git, tree);
    else if (depth)
        survey_targets(git, (struct checkout){.git_dir = git_dir, .common_dir = git_dir});
}

/* This finds the submodules that keep their repository inside their own tree. */
static void survey_listed_submodules(struct git_survey *git, const char *tree)
{
    AUTO(strings) paths = {0};
    git_list_submodules(tree, git->user_config.home, &paths);
    for (size_t i = 0; i < paths.count; i++)
        survey_tree(git, paths.items[i]);
}

static void protect_pointer(struct git_survey *git, const char *tree,
                            const struct git_layout *layout)
{
    AUTO_FREE char *path = path_join(tree, ".git");
    AUTO(route) route = {0};
    if (!survey_locate(git->survey, path, &route))
        return;
    survey_watch_links(git->survey, &route, control_reason);
    survey_watch_links(git->survey, &layout->pointer, control_reason);
    if (!S_ISDIR(route.mode))
        survey_protect_route(git->survey, &route, control_reason);
}

static void survey_tree(struct git_survey *git, const char *tree_as_given)
{
    AUTO_FREE char *tree = route_real_path(tree_as_given);
    AUTO(git_layout) layout = {0};
    if (!tree || !first_visit(git, tree) || !git_layout_find(&layout, tree, first_error(git)) ||
        layout.kind == GIT_NONE)
        return;
    protect_pointer(git, tree, &layout);
    if (!layout.common_dir)
        return;
    if (layout.kind == GIT_OWN)
        survey_repository(git, layout.pointer.real, 0);
    survey_repository(git, layout.common_dir, 0);
    survey_targets(git, (struct checkout){.tree = tree,
                                          .git_dir = layout.pointer.real,
                                          .common_dir = layout.common_dir});
    survey_listed_submodules(git, tree);
}

void git_controls_survey(struct survey *survey)
{
    const struct host *host = survey->plan->host;
    struct git_survey git = {survey, host->project, {.home = host->home}, {0}};
    git_config_read_user(&git.user_config, host);
    survey_tree(&git, host->project);
    git_config_release(&git.user_config);
    strings_release(&git.visited);
}
