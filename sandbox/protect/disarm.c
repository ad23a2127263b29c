#include "sandbox/protect/disarm.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/carry.h"
#include "sandbox/git/keys.h"
#include "sandbox/git/layout.h"
#include "sandbox/git/programs.h"
#include "sandbox/protect/parent_state.h"
#include "sandbox/set_aside.h"

enum {
    LISTED_KEYS = 4,
    SHOWN_KEY_LENGTH = 60,
};

static const char leads_away[] = "leads git to a repository that dgc cannot check";

/*
 * Returns the real directory that `path` names, or NULL if there is none or if the way leaves the
 * control roots. A link outside, as in /proc, may lead git elsewhere than dgc. The caller frees it.
 */
static char *find_directory(const struct inspection *inspection, const char *path)
{
    const struct plan *plan = inspection->plan;
    AUTO(route) route = {0};
    if (!path || !route_find(&route, path, NULL) || !S_ISDIR(route.mode) ||
        !plan_control_root(plan, route.real) || parent_state_holds(plan, route.real))
        return NULL;
    for (size_t i = 0; i < route.links.count; i++) {
        if (!plan_control_root(plan, route.links.items[i]))
            return NULL;
    }
    return take_text(&route.real);
}

/* Returns the path in a pointer file, if git and dgc must read it alike. The caller frees it. */
static char *read_pointer(const char *file, const char *label)
{
    AUTO(buffer) content = {0};
    if (!file_read_at(AT_FDCWD, file, 64 * KIB, &content, NULL))
        return NULL;
    if (text_ends_with(buffer_text(&content), "\n"))
        buffer_resize(&content, content.length - 1);
    const char *named = text_after(buffer_text(&content), label);
    if (!named || !*named || strlen(buffer_text(&content)) != content.length)
        return NULL;
    AUTO_FREE char *trimmed = text_trimmed(named);
    AUTO_FREE char *directory = path_parent(file);
    if (!text_equal(named, trimmed) || text_after(named, "gitdir: "))
        return NULL;
    return path_expand(named, directory, NULL);
}

/* A pointer to a missing place in the project only makes git fail, as after a module's removal. */
static bool leads_nowhere(const struct inspection *inspection, const char *path)
{
    AUTO(route) route = {0};
    return path && route_find(&route, path, NULL) && !route.mode && !route.links.count &&
           plan_control_root(inspection->plan, route.real);
}

static bool is_harmless(const struct inspection *inspection, const struct git_config *config,
                        const struct git_setting *setting, const char *tree)
{
    if (!text_equal(setting->key, "core.worktree"))
        return git_key_is_harmless(config, setting);
    AUTO_FREE char *git_dir = path_parent(setting->origin);
    AUTO_FREE char *path = path_expand(setting->value, git_dir, NULL);
    AUTO_FREE char *named = find_directory(inspection, path);
    return named && (!tree || text_equal(named, tree));
}

/* Returns whether cloning a submodule, and setting up those in it, writes that remote setting. */
static bool is_from_clone(const struct git_setting *setting)
{
    const char *key = setting->key;
    if (text_equal(key, "remote.origin.fetch")) {
        const char *destination = strrchr(setting->value, ':');
        return destination && text_after(destination, ":refs/remotes/origin/");
    }
    if (text_after(key, "branch."))
        return text_ends_with(key, ".merge") || text_equal(setting->value, "origin");
    return text_after(key, "submodule.") ||
           (text_after(key, "remote.origin.") && !text_ends_with(key, ".pushurl"));
}

/*
 * Once its commands have ended, a new repository is held to the rules for carrying keys back. The
 * project's own starts with its format alone, and so gets each remote as an old one would. A
 * submodule starts as its clone.
 */
static bool must_wait(const struct inspection *inspection, const char *git_dir,
                      const struct git_setting *setting)
{
    if (!inspection->idle_since || !inspection_keeps_private(inspection, git_dir))
        return false;
    enum git_key_kind kind = git_key_classify(setting->key, setting->value);
    if (kind == GIT_KEY_FORMAT || kind == GIT_KEY_PREFERENCE)
        return false;
    if (text_equal(path_below(git_dir, inspection->plan->host->project), ".git"))
        return true;
    if (text_equal(setting->key, "core.worktree"))
        return false;
    return !is_from_clone(setting) ||
           (kind == GIT_KEY_LOCAL_URL && !carry_is_ordinary_url(inspection->plan, setting->value));
}

static void filter_config(struct inspection *inspection, const char *git_dir, const char *name,
                          const char *tree)
{
    AUTO_FREE char *path = path_join(git_dir, name);
    AUTO(git_config) config = {.skips_includes = true};
    mode_t mode = file_mode(path);
    if (!mode)
        return;
    if (!S_ISREG(mode) || !git_config_read(&config, path, NULL)) {
        inspection_set_aside(inspection, path, "is no config file that dgc can check");
        return;
    }
    AUTO(buffer) kept = {0};
    AUTO(strings) dropped = {0};
    for (size_t i = 0; i < config.count; i++) {
        const struct git_setting *setting = &config.settings[i];
        if (is_harmless(inspection, &config, setting, tree) &&
            !must_wait(inspection, git_dir, setting))
            git_config_add_text(&kept, setting->key, setting->value);
        else
            strings_push(&dropped, text_first_line(setting->key, SHOWN_KEY_LENGTH));
    }
    AUTO_FREE char *keys = strings_summary(&dropped, LISTED_KEYS);
    AUTO_FREE char *reason = xformat("sets %s, which dgc does not know to be harmless", keys);
    if (dropped.count)
        inspection_take_settings(inspection, path, reason, &kept);
}

static bool may_run(const char *path)
{
    mode_t mode = file_mode(path);
    return S_ISLNK(mode) || (S_ISREG(mode) && (mode & (S_IXUSR | S_IXGRP | S_IXOTH)));
}

static void disarm_hooks(struct inspection *inspection, const char *git_dir)
{
    AUTO_FREE char *hooks = path_join(git_dir, "hooks");
    AUTO(strings) names = {0};
    mode_t mode = file_mode(hooks);
    if (mode && (!S_ISDIR(mode) || !directory_list(AT_FDCWD, hooks, &names)))
        inspection_set_aside(inspection, hooks, "is no folder of hooks that dgc can check");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *hook = path_join(hooks, names.items[i]);
        if (!text_ends_with(hook, ".sample") && !strstr(names.items[i], SET_ASIDE_MARK) &&
            may_run(hook))
            inspection_take_hook(inspection, hook, "is a hook that your git would run");
    }
}

static void disarm_own_files(struct inspection *inspection, const char *git_dir, const char *tree)
{
    if (strings_contain(&inspection->trusted->git_dirs, git_dir))
        return;
    filter_config(inspection, git_dir, "config", tree);
    filter_config(inspection, git_dir, "config.worktree", tree);
    disarm_hooks(inspection, git_dir);
}

void disarm_git_dir(struct inspection *inspection, const char *git_dir, const char *tree)
{
    if (strings_contain(&inspection->trusted->git_dirs, git_dir))
        return;
    disarm_own_files(inspection, git_dir, tree);
    AUTO_FREE char *pointer = path_join(git_dir, "commondir");
    if (!file_mode(pointer))
        return;
    AUTO_FREE char *named = read_pointer(pointer, "");
    AUTO_FREE char *common_dir = find_directory(inspection, named);
    if (common_dir)
        disarm_own_files(inspection, common_dir, NULL);
    else
        inspection_set_aside(inspection, pointer, leads_away);
}

/* Adds the files in which the repository at `git_dir` has its settings. */
static void read_configs(struct git_config *config, const char *git_dir)
{
    AUTO_FREE char *common_dir = git_read_path(git_dir, "commondir");
    AUTO_FREE char *shared = path_join(common_dir ? common_dir : git_dir, "config");
    AUTO_FREE char *own = path_join(git_dir, "config.worktree");
    git_config_read(config, shared, NULL);
    git_config_read(config, own, NULL);
}

bool disarm_tree(struct inspection *inspection, const char *tree, struct checkout *checkout)
{
    AUTO_FREE char *dot_git = path_join(tree, ".git");
    mode_t mode = file_mode(dot_git);
    AUTO_FREE char *named = S_ISREG(mode) ? read_pointer(dot_git, "gitdir: ") : xstrdup(dot_git);
    if (!mode || leads_nowhere(inspection, named))
        return false;
    AUTO_FREE char *git_dir = find_directory(inspection, named);
    if (git_dir)
        disarm_git_dir(inspection, git_dir, tree);
    AUTO_FREE char *configured = git_dir ? git_configured_tree(git_dir) : NULL;
    if (!git_dir || (configured && !text_equal(configured, tree))) {
        inspection_set_aside(inspection, dot_git, leads_away);
        return false;
    }
    AUTO(git_config) config = {.skips_includes = true};
    read_configs(&config, git_dir);
    *checkout = (struct checkout){xstrdup(tree), take_text(&git_dir), git_config_hash_size(&config),
                                  !S_ISREG(mode)};
    return true;
}

static void add_status_programs(struct strings *paths, const struct git_setting *setting)
{
    AUTO(git_programs) programs = {0};
    if (text_equal(setting->key, "core.hookspath") && *setting->value)
        strings_push(paths, path_join(git_path_value(setting->value), "post-index-change"));
    else if (text_equal(setting->key, "core.fsmonitor") || text_after(setting->key, "filter.") ||
             text_after(setting->key, "diff."))
        git_programs_add_setting(&programs, setting);
    strings_extend(paths, &programs.commands);
    strings_extend(paths, &programs.operands);
}

void disarm_relative_programs(struct inspection *inspection, const struct checkout *checkout)
{
    const struct host *host = inspection->plan->host;
    AUTO(git_config) config = {.home = host->home};
    AUTO(strings) paths = {0};
    git_config_read_user(&config, host);
    read_configs(&config, checkout->git_dir);
    for (size_t i = 0; i < config.count; i++)
        add_status_programs(&paths, &config.settings[i]);
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = paths.items[i];
        AUTO_FREE char *path = path_join(checkout->tree, name);
        AUTO(route) route = {0};
        if (strchr("/~", *name) || !strpbrk(name, "/."))
            continue;
        route_find(&route, path, NULL);
        if (route.links.count || S_ISREG(route.mode))
            inspection_set_aside(inspection, route.links.count ? route.links.items[0] : route.real,
                                 "is what your own settings would have git run in that repository");
    }
}
