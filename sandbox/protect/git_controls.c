#include "sandbox/protect/git_controls.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "sandbox/git/layout.h"
#include "sandbox/protect/git_targets.h"
#include "sandbox/protect/nested.h"
#include "sandbox/protect/parent_state.h"

static const char control_reason[] = "a control file of git";

/* Submodule names may hold slashes, and submodules nest. */
enum {
    MAX_DEPTH = 32
};

struct git_survey {
    struct survey *survey;
    const char *project;
    bool commands_running;
    struct git_config user_config;
    struct table visited;
    struct protected_git found;
    /* The walk is only to find repositories and trees, so it leaves out the costly controls. */
    bool only_seeks;
};

static void survey_tree(struct git_survey *git, const char *tree);
static void survey_repository(struct git_survey *git, const char *git_dir, int depth);

/* Returns the size of the repository's hashes. */
static size_t survey_targets(struct git_survey *git, const struct git_place *place)
{
    if (!git->only_seeks)
        return git_targets_survey(git->survey, &git->user_config, place);
    const struct checkout *known =
        place->tree ? protected_git_find(&git->survey->plan->memory->git, place->tree) : NULL;
    return known ? known->hash_size : GIT_SHA1_SIZE;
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

/* `*is_for_good` says that no link is on the way to any of them, which a command might change. */
static bool are_all_hidden(const struct git_survey *git, const char *records,
                           const struct strings *names, bool *is_for_good)
{
    *is_for_good = true;
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *record = path_join(records, names->items[i]);
        AUTO_FREE char *pointer = git_read_path(record, "gitdir");
        AUTO_FREE char *real = pointer ? route_real_path(pointer) : NULL;
        if (real && plan_shows(git->survey->plan, real))
            return false;
        *is_for_good = *is_for_good && real && text_equal(real, pointer);
    }
    return true;
}

/* Commands can change neither a sealed folder of records nor what is hidden from them. */
static bool seal_records(struct git_survey *git, const char *records, const struct strings *names)
{
    const struct plan *plan = git->survey->plan;
    if (git->only_seeks && plan->mounts_late && strings_contain(&plan->memory->git.sealed, records))
        return true;
    bool is_for_good = false;
    if (names->count <= GIT_MANY_WORKTREES || !are_all_hidden(git, records, names, &is_for_good))
        return false;
    survey_protect(git->survey, records, "the folder with the records of many worktrees");
    if (is_for_good)
        strings_add(&git->found.sealed, records);
    return true;
}

static void survey_worktrees(struct git_survey *git, const char *git_dir)
{
    AUTO_FREE char *records = path_join(git_dir, "worktrees");
    AUTO(strings) names = {0};
    survey_list(git->survey, records, &names);
    bool is_sealed = seal_records(git, records, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *record = path_join(records, names.items[i]);
        if (is_sealed) {
            strings_add(&git->found.git_dirs, record);
            continue;
        }
        AUTO_FREE char *pointer = git_read_path(record, "gitdir");
        protect_record(git, record, pointer);
        strings_add(&git->found.git_dirs, record);
        AUTO_FREE char *tree = pointer ? path_parent(pointer) : NULL;
        if (tree)
            survey_tree(git, tree);
    }
}

static bool has_config(struct survey *survey, const char *directory)
{
    AUTO_FREE char *config = path_join(directory, "config");
    mode_t mode = survey_mode(survey, config);
    return mode && !S_ISDIR(mode);
}

/* Until its first checkout, git may still be writing the settings that the host's git needs too,
 * and removes the clone if it fails. */
static bool may_be_cloning(const struct git_survey *git, const char *module)
{
    AUTO_FREE char *index = path_join(module, "index");
    return git->commands_running &&
           !strings_contain(&git->survey->plan->memory->repositories, module) && !file_mode(index);
}

/* A repository is known by its config, the one part of it that a command cannot remove. */
static void survey_modules(struct git_survey *git, const char *directory, int depth)
{
    static const char *const contents[] = {"objects", "refs",      "logs",    "hooks", "info",
                                           "lfs",     "worktrees", "modules", NULL};
    AUTO(strings) names = {0};
    survey_list_folders(git->survey, directory, &names);
    bool in_repository = names.count && has_config(git->survey, directory);
    for (size_t i = 0; i < names.count && depth < MAX_DEPTH; i++) {
        AUTO_FREE char *module = path_join(directory, names.items[i]);
        bool may_hold_more = !in_repository || !text_in(names.items[i], contents);
        if (may_hold_more && !S_ISDIR(survey_mode(git->survey, module)))
            continue;
        if (has_config(git->survey, module) && S_ISDIR(survey_mode(git->survey, module)) &&
            !may_be_cloning(git, module))
            survey_repository(git, module, depth + 1);
        if (may_hold_more)
            survey_modules(git, module, depth + 1);
    }
}

static bool first_visit(struct git_survey *git, const char *path)
{
    const struct plan *plan = git->survey->plan;
    return plan_control_root(plan, path) && !parent_state_holds(plan, path) &&
           table_add_once(&git->visited, path);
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

/* The project's own entry has its submodules, and the parent is a checkout that git may run in. */
static void survey_shared(struct git_survey *git, char *repository)
{
    const char *entry = git->survey->plan->host->worktree_entry;
    AUTO_FREE char *modules = path_join(entry, "modules");
    protect_record(git, entry, NULL);
    strings_add(&git->found.git_dirs, entry);
    strings_add(&git->survey->repositories, entry);
    survey_modules(git, modules, 0);
    parent_state_survey(git->survey, git->commands_running);
    AUTO_FREE char *tree = git_configured_tree(repository);
    if (!tree)
        tree = text_equal(path_name(repository), ".git") ? path_parent(repository)
                                                         : xstrdup(repository);
    size_t hash_size = survey_targets(git, &(struct git_place){tree, repository, repository});
    protected_git_add(&git->found, &(struct checkout){tree, repository, hash_size, true});
}

static void protect_repository(struct survey *survey, const char *git_dir)
{
    static const char *const names[] = {"config", "hooks", "commondir", "config.worktree",
                                        GIT_ALTERNATES};
    strings_add_once(&survey->plan->memory->repositories, git_dir);
    strings_add(&survey->repositories, git_dir);
    strings_push(&survey->folders, path_join(git_dir, "hooks"));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(git_dir, names[i]);
        survey_protect(survey, path, control_reason);
    }
}

static void survey_repository(struct git_survey *git, const char *git_dir, int depth)
{
    if (!first_visit(git, git_dir))
        return;
    strings_add(&git->found.git_dirs, git_dir);
    if (!git->only_seeks)
        protect_repository(git->survey, git_dir);
    const struct plan *plan = git->survey->plan;
    if (parent_state_is_in(plan, git_dir)) {
        survey_shared(git, plan->host->repository);
        return;
    }
    if (plan->host->parent && path_within(git_dir, git->project))
        protect_references(git, git_dir);
    AUTO_FREE char *modules = path_join(git_dir, "modules");
    survey_modules(git, modules, depth);
    survey_worktrees(git, git_dir);
    AUTO_FREE char *tree = depth ? git_configured_tree(git_dir) : NULL;
    if (tree)
        survey_tree(git, tree);
    else if (depth)
        survey_targets(git, &(struct git_place){NULL, git_dir, git_dir});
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
    if (S_ISREG(route.mode) && text_equal(layout->pointer.real, layout->common_dir))
        strings_add(&git->survey->pointers, path);
}

static void survey_checkout(struct git_survey *git, char *tree, const struct git_layout *layout)
{
    char *git_dir = layout->pointer.real;
    const struct git_place place = {tree, git_dir, layout->common_dir};
    size_t hash_size = survey_targets(git, &place);
    AUTO_FREE char *dot_git = path_join(tree, ".git");
    bool is_direct =
        text_equal(dot_git, git_dir) || strings_contain(&layout->pointer.links, dot_git);
    protected_git_add(&git->found, &(struct checkout){tree, git_dir, hash_size, is_direct});
}

static void survey_tree(struct git_survey *git, const char *tree_as_given)
{
    AUTO_FREE char *tree = text_equal(tree_as_given, git->project) ? xstrdup(git->project)
                                                                   : route_real_path(tree_as_given);
    AUTO(git_layout) layout = {0};
    if (!tree || !first_visit(git, tree) ||
        !git_layout_follow(&layout, tree, survey_first_error(git->survey)) ||
        layout.kind == GIT_NONE)
        return;
    if (layout.common_dir && !text_equal(tree, git->project) &&
        may_be_cloning(git, layout.common_dir))
        return;
    if (!git->only_seeks)
        protect_pointer(git, tree, &layout);
    if (!layout.common_dir)
        return;
    if (layout.kind == GIT_OWN)
        survey_repository(git, layout.pointer.real, 0);
    survey_repository(git, layout.common_dir, 0);
    survey_checkout(git, tree, &layout);
    survey_listed_submodules(git, tree);
}

/* Git obeys no repository of another user's. */
static void find_enclosing_trees(const struct host *host, struct strings *trees)
{
    AUTO_FREE char *tree = xstrdup(host->project);
    while (!host->parent && !text_equal(tree, "/")) {
        replace_text(&tree, path_parent(tree));
        AUTO_FREE char *dot_git = path_join(tree, ".git");
        struct stat status;
        if (lstat(dot_git, &status) == 0 && status.st_uid == host->user)
            strings_add(trees, tree);
    }
}

/* A repository that holds the project may name hooks and programs inside it. */
static void survey_enclosing(struct git_survey *git, const struct strings *trees)
{
    for (size_t i = 0; i < trees->count; i++) {
        AUTO(git_layout) layout = {0};
        if (git_layout_follow(&layout, trees->items[i], NULL) && layout.common_dir)
            survey_checkout(git, trees->items[i], &layout);
    }
}

/* No command is running, and dgc has disarmed what the last one left, so the rest is the user's. */
static void survey_nested(struct git_survey *git)
{
    for (size_t visited = 0; visited != git->visited.count;) {
        struct inspection inspection = {git->survey->plan, .trusted = &git->found};
        AUTO(nested) nested = {0};
        visited = git->visited.count;
        nested_inspect(&inspection, NESTED_RECENT, &nested);
        for (size_t i = 0; i < nested.armed.count; i++)
            survey_tree(git, nested.armed.items[i]);
        for (size_t i = 0; i < nested.laid_out.count; i++) {
            table_remove(&git->visited, nested.laid_out.items[i]);
            survey_repository(git, nested.laid_out.items[i], 0);
        }
        strings_release(&git->found.entered);
        strings_extend(&git->found.entered, &nested.entered);
    }
}

static void git_survey_release(struct git_survey *git)
{
    protected_git_release(&git->found);
    git_config_release(&git->user_config);
    table_release(&git->visited);
}

static void survey_project(struct git_survey *git)
{
    struct plan *plan = git->survey->plan;
    const struct survey_memory *memory = plan->memory;
    survey_tree(git, git->project);
    if (!protected_git_find(&git->found, git->project))
        survey_targets(git, &(struct git_place){.tree = plan->host->project});
    for (size_t i = 0; i < plan->repositories.count; i++)
        survey_repository(git, plan->repositories.items[i], 0);
    survey_enclosing(git, &memory->enclosing_trees);
    if (!git->commands_running)
        survey_nested(git);
    for (size_t i = 0; git->commands_running && i < memory->git.count; i++)
        survey_tree(git, memory->git.checkouts[i].tree);
}

void git_controls_survey(struct survey *survey, bool commands_running)
{
    const struct host *host = survey->plan->host;
    struct survey_memory *memory = survey_memory_of(survey->plan);
    if (!memory->knows_surroundings) {
        find_enclosing_trees(host, &memory->enclosing_trees);
        git_targets_find_search_path(host, &memory->search_path);
        memory->knows_surroundings = true;
    }
    AUTO(git_survey) git = {survey, host->project, .commands_running = commands_running};
    git.user_config.home = host->home;
    git_config_read_user(&git.user_config, host);
    survey_project(&git);
    if (!commands_running) {
        const struct protected_git before = memory->git;
        memory->git = git.found;
        git.found = before;
    }
}

bool git_controls_know_each_repository(struct plan *plan)
{
    const struct host *host = plan->host;
    AUTO(survey) survey = {.plan = plan};
    AUTO(git_survey) git = {&survey, host->project, .only_seeks = true};
    git.user_config.home = host->home;
    survey_project(&git);
    return !survey.error.message && protected_git_equal(&git.found, &plan->memory->git);
}
