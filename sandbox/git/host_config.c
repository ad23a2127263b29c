#include "sandbox/git/host_config.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

/* To git, a pattern that ends in a slash covers everything below. */
static bool matches(const char *pattern, const char *text, bool any_case)
{
    AUTO_FREE char *full = xformat("%s%s", pattern, text_ends_with(pattern, "/") ? "**" : "");
    AUTO_FREE char *lowered_pattern = text_lowered(full);
    AUTO_FREE char *lowered_text = text_lowered(text);
    return any_case ? glob_match_path(lowered_pattern, lowered_text) : glob_match_path(full, text);
}

static bool in_git_dir(const struct host_config *config, const char *pattern, const char *origin,
                       bool any_case)
{
    AUTO_FREE char *base = text_after(pattern, "./") ? path_parent(origin) : xstrdup("**");
    const char *rest = text_after(pattern, "./") ? pattern + 2 : pattern;
    AUTO_FREE char *expanded = path_expand(rest, base, config->host->home);
    AUTO_FREE char *full = xformat("%s%s", expanded, text_ends_with(pattern, "/") ? "/" : "");
    return matches(full, config->layout.pointer.real, any_case);
}

static bool on_branch(const struct host_config *config, const char *pattern)
{
    AUTO_FREE char *file = path_join(config->layout.pointer.real, "HEAD");
    AUTO_FREE char *head = file_read_trimmed(file);
    const char *branch = head ? text_after(head, "ref: refs/heads/") : NULL;
    return branch && matches(pattern, branch, false);
}

static bool has_remote(const struct host_config *config, const char *pattern)
{
    for (size_t i = 0; i < config->local.count; i++) {
        const struct git_setting *setting = &config->local.settings[i];
        if (glob_match_text("remote.*.url", setting->key) &&
            glob_match_path(pattern, setting->value))
            return true;
    }
    return false;
}

static bool condition_holds(const void *data, const char *condition, const char *origin)
{
    const struct host_config *config = data;
    const char *pattern = NULL;
    if (!config->layout.common_dir)
        return false;
    if ((pattern = text_after(condition, "gitdir:")))
        return in_git_dir(config, pattern, origin, false);
    if ((pattern = text_after(condition, "gitdir/i:")))
        return in_git_dir(config, pattern, origin, true);
    if ((pattern = text_after(condition, "onbranch:")))
        return on_branch(config, pattern);
    pattern = text_after(condition, "hasconfig:remote.*.url:");
    return pattern && has_remote(config, pattern);
}

bool host_config_is_on(const struct git_config *list, const char *key)
{
    const struct git_setting *setting = git_config_find(list, key);
    bool is_on = false;
    return setting && text_to_switch(setting->value, &is_on) && is_on;
}

static void read_local(struct host_config *config)
{
    AUTO_FREE char *shared = path_join(config->layout.common_dir, "config");
    AUTO_FREE char *own = path_join(config->layout.pointer.real, "config.worktree");
    git_config_read(&config->local, shared, NULL);
    if (host_config_is_on(&config->local, "extensions.worktreeconfig"))
        git_config_read(&config->local, own, NULL);
}

bool host_config_read(struct host_config *config, const struct host *host, struct error *error)
{
    config->host = host;
    config->user = config->local = (struct git_config){
        .home = host->home, .condition = condition_holds, .condition_data = config};
    if (!git_layout_find_on(&config->layout, host, host->project, error))
        return false;
    if (config->layout.kind == GIT_OWN || config->layout.kind == GIT_LINKED)
        read_local(config);
    git_config_read_user(&config->user, host);
    return true;
}

const struct git_setting *host_config_find(const struct host_config *config, const char *key)
{
    const struct git_setting *local = git_config_find(&config->local, key);
    return local ? local : git_config_find(&config->user, key);
}

bool host_config_commands_chose(const struct host_config *config, const struct roots *roots,
                                const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (path_within(paths->items[i], config->host->project) ||
            roots_have_changed(roots, paths->items[i]))
            return true;
    }
    return false;
}

static bool includes(const struct host_config *config, const struct git_setting *setting,
                     const char *file)
{
    if (!glob_match_text("include*.path", setting->key))
        return false;
    AUTO_FREE char *directory = path_parent(setting->origin);
    AUTO_FREE char *path =
        path_expand(git_path_value(setting->value), directory, config->user.home);
    return text_equal(path, file);
}

/* A repository's own files are control files to the commands of its working trees, but not to those
 * of a grant or of a project around it. */
static bool is_control_file(const struct host_config *config, const struct roots *roots,
                            const char *path)
{
    const struct git_layout *layout = &config->layout;
    if (!layout->common_dir ||
        !(text_equal(path_below(path, layout->common_dir), "config") ||
          text_equal(path_below(path, layout->pointer.real), "config.worktree")))
        return false;
    return git_layout_guards(layout, config->host->project, roots, path);
}

static bool holds(const struct git_config *list, const struct git_setting *setting)
{
    for (size_t i = 0; i < list->count; i++) {
        if (&list->settings[i] == setting)
            return true;
    }
    return false;
}

bool host_config_is_users(const struct host_config *config, const struct roots *roots,
                          const struct git_setting *setting)
{
    AUTO(route) route = {0};
    if (!route_find(&route, setting->origin, NULL))
        return false;
    if (!is_control_file(config, roots, route.real))
        strings_add(&route.links, route.real);
    if (host_config_commands_chose(config, roots, &route.links))
        return false;
    const struct git_config *list = holds(&config->user, setting) ? &config->user : &config->local;
    for (size_t i = (size_t)(setting - list->settings); i-- > 0;) {
        if (includes(config, &list->settings[i], setting->origin))
            return host_config_is_users(config, roots, &list->settings[i]);
    }
    return true;
}

void host_config_release(struct host_config *config)
{
    git_layout_release(&config->layout);
    git_config_release(&config->user);
    git_config_release(&config->local);
}
