#include "sandbox/project.h"

#include <pwd.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/git/config.h"
#include "sandbox/git/index.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/stores.h"

static bool is_shared_directory(const char *path)
{
    static const char *const shared[] = {
        "/tmp",         "/var",         "/var/tmp",         "/run", "/dev", "/dev/shm",
        "/private/tmp", "/private/var", "/private/var/tmp", NULL};
    return text_in(path, shared) || path_within(path, "/proc") || path_within(path, "/sys");
}

static bool find_home(struct host *host, struct error *error)
{
    const char *home = variables_get_filled(&host->environment, "HOME");
    const struct passwd *account = home ? NULL : getpwuid(host->user);
    if (account)
        home = account->pw_dir;
    if (!home || home[0] != '/')
        return error_set(error,
                         "cannot tell where the home directory is. Set HOME to its full path");
    host->home_as_given = path_tidy(home);
    host->home = route_locate(home);

    const char *other = variables_get_filled(&host->environment, "DGC_HOME");
    AUTO_FREE char *base = path_expand(other ? other : home, host->directory, host->home);
    host->state_as_given = path_join(base, ".dgc");
    host->state = route_locate(host->state_as_given);
    return true;
}

static bool marks_project(const struct host *host, const char *directory)
{
    AUTO_FREE char *git = path_join(directory, ".git");
    AUTO_FREE char *settings = path_join(directory, ".dgc");
    return file_mode(git) || (file_is_directory(settings) && !text_equal(settings, host->state));
}

/* A repository of dotfiles in the home, or a stranger's /tmp/.git, must not widen the project. */
static char *find_project(const struct host *host)
{
    AUTO_FREE char *candidate = xstrdup(host->directory);
    while (!path_within(host->home, candidate) && !is_shared_directory(candidate)) {
        if (marks_project(host, candidate))
            return take_text(&candidate);
        replace_text(&candidate, path_parent(candidate));
    }
    return xstrdup(host->directory);
}

static void find_enclosing(struct host *host, const struct roots *roots)
{
    AUTO_FREE char *directory = path_parent(host->project);
    while (roots_cover(roots, directory) && !is_shared_directory(directory) &&
           !path_within(host->home, directory)) {
        strings_add(&host->enclosing, directory);
        replace_text(&directory, path_parent(directory));
    }
    for (size_t i = 0; i < roots->count; i++) {
        const struct root *root = &roots->items[i];
        if (root->kind == ROOT_PROJECT && path_within(host->directory, root->path) &&
            !path_within(host->project, root->path))
            strings_add_once(&host->enclosing, root->path);
    }
}

/* Nothing in the directory vouches for such a link, so only the link's age can. */
static bool is_users_link(const struct host *host, const struct roots *roots, const char *git_dir)
{
    AUTO_FREE char *dot_git = path_join(host->project, ".git");
    AUTO(route) route = {0};
    if (!route_find(&route, dot_git, NULL) || !text_equal(route.real, git_dir))
        return false;
    for (size_t i = 0; i < route.links.count; i++) {
        if (roots_have_changed(roots, route.links.items[i]))
            return false;
    }
    return git_is_repository(git_dir) && !path_within(host->project, git_dir) &&
           !path_within(host->home, git_dir) && !path_within(git_dir, host->state) &&
           !path_within(host->state, git_dir) && !stores_are_near(host, git_dir);
}

static void find_repository(struct host *host, const struct roots *roots)
{
    AUTO(git_layout) layout = {0};
    if (!git_layout_find(&layout, host->project, NULL) || !layout.common_dir ||
        layout.kind == GIT_OWN)
        return;
    host->links_to_repository = text_equal(layout.pointer.real, layout.common_dir) &&
                                is_users_link(host, roots, layout.common_dir);
    if (layout.kind != GIT_LINKED && !host->links_to_repository)
        return;
    if (!text_equal(layout.pointer.real, layout.common_dir))
        host->worktree_entry = xstrdup(layout.pointer.real);
    host->repository = take_text(&layout.common_dir);
}

bool host_discover_home(struct host *host, char *const *environment, const char *directory,
                        struct error *error)
{
    host->user = geteuid();
    clock_gettime(CLOCK_REALTIME, &host->started);
    for (; *environment; environment++) {
        if (strchr(*environment, '='))
            strings_add(&host->environment, *environment);
    }
    host->directory = route_real_path(directory);
    if (!host->directory)
        return error_system(error, "cannot find the working directory");
    return find_home(host, error);
}

bool host_discover(struct host *host, char *const *environment, const char *directory,
                   struct error *error)
{
    if (!host_discover_home(host, environment, directory, error))
        return false;
    host->project = find_project(host);
    AUTO(roots) roots = {0};
    if (!roots_read(&roots, host, error))
        return false;
    /* These are read only now, before any command of this launch could have written them. */
    find_repository(host, &roots);
    git_find_alternates(host, &roots, &host->shared_paths);
    find_enclosing(host, &roots);
    return true;
}

bool host_check_project(const struct host *host, struct error *error)
{
    const char *reason = NULL;
    if (text_equal(host->project, "/"))
        reason = "is the whole file system";
    else if (text_equal(host->project, host->home))
        reason = "is your home directory";
    else if (path_within(host->home, host->project))
        reason = "holds your home directory";
    else if (is_shared_directory(host->project))
        reason = "is shared with every other program";
    else if (text_equal(host->project, host->state))
        reason = "holds dgc's own settings";
    else
        return true;
    return error_set(error,
                     "the project would be %s, which %s, and commands could read and change all of "
                     "it.\nFix: start dgc in a project's own directory.",
                     host->project, reason);
}

bool host_project_tracks(const struct host *host, const char *path)
{
    AUTO(git_layout) layout = {0};
    AUTO(git_config) config = {.home = host->home};
    if (!git_layout_find(&layout, host->project, NULL) || !layout.common_dir)
        return false;
    AUTO_FREE char *file = path_join(layout.common_dir, "config");
    git_config_read(&config, file, NULL);
    return git_index_tracks(layout.pointer.real, git_config_hash_size(&config), path);
}
