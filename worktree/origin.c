#include "worktree/origin.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"

static bool is_known(const struct origin *origin, const char *path)
{
    for (size_t i = 0; i < origin->count; i++) {
        if (text_equal(origin->repositories[i].path, path))
            return true;
    }
    return false;
}

static void add_repository(struct origin *origin, const struct host *host, const char *tree,
                           size_t superproject)
{
    AUTO(git_layout) layout = {0};
    const char *path = path_below(tree, host->project);
    if (!path || is_known(origin, path) || !git_layout_find_on(&layout, host, tree, NULL) ||
        (layout.kind != GIT_OWN && layout.kind != GIT_LINKED))
        return;
    /* A command can write a `commondir` in a repository that it made, and name any directory. */
    bool repository_is_ours =
        !origin->count || path_within(layout.common_dir, host->project) ||
        path_within(layout.common_dir, origin->repositories[0].layout.common_dir);
    if (!repository_is_ours || (layout.kind == GIT_OWN && !path_within(layout.common_dir, tree)) ||
        path_within(tree, layout.common_dir))
        return;
    origin->repositories =
        array_grow(origin->repositories, origin->count, sizeof(*origin->repositories));
    origin->repositories[origin->count++] =
        (struct origin_repository){xstrdup(path), layout, superproject};
    layout = (struct git_layout){0};
}

static void add_submodules(struct origin *origin, const struct host *host, size_t superproject)
{
    AUTO_FREE char *tree = path_join(host->project, origin->repositories[superproject].path);
    AUTO_FREE char *real_tree = path_tidy(tree);
    AUTO(strings) paths = {0};
    git_list_submodules(tree, host->home, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *real = route_real_path(paths.items[i]);
        if (real && path_within(real, real_tree))
            add_repository(origin, host, real, superproject);
    }
}

static bool add_shared(struct origin *origin, const struct host *host, const char *given,
                       struct error *error)
{
    AUTO_FREE char *expanded = path_expand(given, host->project, host->home);
    AUTO_FREE char *path = path_tidy(expanded);
    AUTO_FREE char *real = route_real_path(path);
    const char *relative = path_below(path, host->project);
    if (text_is_empty(relative) || strchr(relative, '\n') || path_within(relative, ".git"))
        return error_set(
            error, "subagent_link_paths takes ignored folders in the project, and %s is not one",
            given);
    if (real && (!text_equal(real, path) || !file_is_directory(path)))
        return error_set(error, "subagent_link_paths takes folders, and %s is a file or a link",
                         given);
    if (real)
        strings_add_once(&origin->shared, relative);
    return true;
}

bool origin_find(struct origin *origin, const struct host *host, const struct strings *shared,
                 struct error *error)
{
    add_repository(origin, host, host->project, 0);
    if (!origin->count)
        return error_set(error,
                         "a task needs a git repository, and %s has none that dgc can follow. Run "
                         "git init and commit, or do the work yourself",
                         host->project);
    for (size_t i = 0; i < origin->count; i++)
        add_submodules(origin, host, i);
    for (size_t i = 0; i < shared->count; i++) {
        if (!add_shared(origin, host, shared->items[i], error))
            return false;
    }
    return true;
}

void origin_list_shared(const struct origin *origin, const struct host *host, struct strings *paths)
{
    for (size_t i = 0; i < origin->shared.count; i++)
        strings_push(paths, path_join(host->project, origin->shared.items[i]));
}

void origin_release(struct origin *origin)
{
    for (size_t i = 0; i < origin->count; i++) {
        free(origin->repositories[i].path);
        git_layout_release(&origin->repositories[i].layout);
    }
    free_pointer(&origin->repositories);
    origin->count = 0;
    strings_release(&origin->shared);
}
