#include "worktree/collect.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "worktree/git.h"
#include "worktree/moves.h"
#include "worktree/scan.h"

struct collection {
    const struct worktree *worktree;
    struct collected *collected;
    struct manifest now;
    /* The paths that may differ. */
    struct strings candidates;
    char *base;
};

static void collection_release(struct collection *collection)
{
    manifest_release(&collection->now);
    strings_release(&collection->candidates);
    free_pointer(&collection->base);
}

/* A file that was moved to an ignored place would otherwise arrive only as a deletion. */
static void find_moved(const struct collection *collection, const struct host *host,
                       struct strings *moved)
{
    AUTO(moves) moves = {0};
    AUTO(manifest) all = {0};
    moves_open(&moves, &collection->collected->base, &collection->now);
    if (moves.count)
        scan_tree(&(struct scan){host, collection->worktree->tree, .includes_ignored = true}, &all,
                  NULL);
    for (size_t i = 0; i < all.count; i++) {
        if (moves_include(&moves, &all.entries[i]) &&
            manifest_leaves_out(&collection->now, all.entries[i].path))
            strings_add(moved, all.entries[i].path);
    }
}

static bool scan_work(struct collection *collection, const struct host *host, struct error *error)
{
    const struct worktree *worktree = collection->worktree;
    AUTO_FREE char *manifest = worktree_file(worktree, "manifest");
    AUTO_FREE char *list = worktree_file(worktree, "written");
    AUTO(manifest) wanted = {0};
    manifest_add_noted(&wanted, list);
    const struct scan scan = {host, worktree->tree, &collection->collected->base,
                              .wanted = &wanted};
    if (!manifest_load(&collection->collected->base, manifest, error) ||
        !scan_tree(&scan, &collection->now, error))
        return false;
    AUTO(strings) moved = {0};
    find_moved(collection, host, &moved);
    if (!moved.count)
        return true;
    manifest_add_paths(&wanted, &moved);
    manifest_release(&collection->now);
    return scan_tree(&scan, &collection->now, error);
}

static bool replaces_shared_link(const struct collection *collection, const char *path)
{
    AUTO_FREE char *file = path_join(collection->worktree->tree, path);
    return !text_equal(path_name(path), ".git") && !S_ISLNK(file_mode(file));
}

static bool find_candidates(struct collection *collection, struct error *error)
{
    const struct manifest *base = &collection->collected->base;
    for (size_t i = 0; i < collection->now.count; i++) {
        const struct entry *entry = &collection->now.entries[i];
        const struct entry *old = manifest_find(base, entry->path);
        if (S_ISDIR(entry->mode))
            return error_set(error, "cannot read the directory %s/%s", collection->worktree->tree,
                             entry->path);
        if (!entry->mode && (!old || replaces_shared_link(collection, entry->path)))
            strings_add(&collection->collected->ignored, entry->path);
        else if (entry->mode && !manifest_is_unchanged(base, old, entry))
            strings_add(&collection->candidates, entry->path);
    }
    for (size_t i = 0; i < base->count; i++) {
        if (entry_is_content(&base->entries[i]) &&
            !manifest_find(&collection->now, base->entries[i].path))
            strings_add(&collection->candidates, base->entries[i].path);
    }
    strings_sort(&collection->candidates);
    return true;
}

/* A file is also a candidate just for having been made as the manifest was taken. */
static bool has_change_within(const struct collection *collection, const char *folder)
{
    for (size_t i = 0; i < collection->candidates.count; i++) {
        const char *path = collection->candidates.items[i];
        if (!path_within(path, folder))
            continue;
        const struct entry *old = manifest_find(&collection->collected->base, path);
        const struct entry *now = manifest_find(&collection->now, path);
        if (!old || !now || old->changed_ns != now->changed_ns)
            return true;
    }
    return false;
}

static void remove_within(struct strings *paths, const char *folder)
{
    for (size_t i = paths->count; i-- > 0;) {
        if (path_within(paths->items[i], folder))
            strings_remove(paths, i);
    }
}

/*
 * The copy of a dependency folder names the worktree, and must never replace the project's. Every
 * test run leaves caches in it, so it is named only for a change that would have been merged.
 */
static void discard_dependencies(struct collection *collection)
{
    AUTO_FREE char *list = worktree_file(collection->worktree, WORKTREE_DEPENDENCIES);
    AUTO(manifest) folders = {0};
    manifest_add_noted(&folders, list);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.entries[i].path;
        remove_within(&collection->collected->ignored, folder);
        if (has_change_within(collection, folder))
            strings_add(&collection->collected->ignored, folder);
        remove_within(&collection->candidates, folder);
    }
}

/* Checks the size of the copy too, since a crash may have cut its writing short. */
static bool has_base(const struct collection *collection, const char *path)
{
    const struct entry *entry = manifest_find(&collection->collected->base, path);
    AUTO_FREE char *file = path_join(collection->base, path);
    struct stat status;
    return !entry_is_content(entry) || (lstat(file, &status) == 0 && status.st_size == entry->size);
}

/* Returns the innermost repository in the base that holds `path`. The caller frees it. */
static char *repository_of(const struct collection *collection, const char *path)
{
    AUTO_FREE char *directory = path_join(collection->base, path);
    AUTO_FREE char *git_dir = NULL;
    do {
        replace_text(&directory, path_parent(directory));
        replace_text(&git_dir, path_join(directory, ".git"));
    } while (!file_mode(git_dir) && strlen(directory) > strlen(collection->base));
    return take_text(&directory);
}

/* Git writes the base's files, so that they pass through the same filters as the working files. */
static bool fetch_from(struct collection *collection, struct git *git, const char *repository,
                       struct error *error)
{
    AUTO(buffer) paths = {0};
    for (size_t i = 0; i < collection->candidates.count; i++) {
        const char *path = collection->candidates.items[i];
        AUTO_FREE char *holder =
            has_base(collection, path) ? NULL : repository_of(collection, path);
        AUTO_FREE char *file = path_join(collection->base, path);
        if (text_equal(holder, repository))
            buffer_add_with_nul(&paths, path_below(file, repository));
    }
    AUTO_FREE char *stale_lock = path_join(repository, ".git/index.lock");
    unlink(stale_lock);
    return git_run(git, repository, GIT_ARGS("-c", "index.sparse=false", "read-tree", "HEAD"), NULL,
                   error) &&
           git_run_with_input(git, repository,
                              GIT_ARGS("checkout-index", "--force", "-z", "--stdin"), &paths,
                              error);
}

static bool fetch_base(struct collection *collection, const struct host *host,
                       const struct policy *policy, struct error *error)
{
    AUTO(git) git = {0};
    git_open(&git, host, policy, collection->worktree->directory);
    for (size_t i = 0; i < collection->candidates.count; i++) {
        const char *path = collection->candidates.items[i];
        AUTO_FREE char *repository =
            has_base(collection, path) ? NULL : repository_of(collection, path);
        if (repository && !fetch_from(collection, &git, repository, error))
            return error_wrap(error, "cannot tell what %s was before", path);
        if (!has_base(collection, path))
            return error_set(error, "git no longer gives %s as it was checked out", path);
    }
    return true;
}

/* The worktree is about to go, so a link into it must lead to the same place in the project. */
static void redirect_link(const struct collection *collection, const struct host *host,
                          const char *path, struct version *version)
{
    const char *text = buffer_text(&version->bytes);
    AUTO_FREE char *target = S_ISLNK(version->mode) && *text == '/' ? path_tidy(text) : NULL;
    const char *below = target ? path_below(target, collection->worktree->tree) : NULL;
    if (!below)
        return;
    buffer_release(&version->bytes);
    buffer_format(&version->bytes, "%s%s%s", host->project, *below ? "/" : "", below);
    strings_add(&collection->collected->redirected, path);
}

static bool compare(const struct collection *collection, const struct host *host,
                    struct error *error)
{
    AUTO_CLOSE int base = directory_open_real(collection->base);
    AUTO_CLOSE int tree = directory_open_real(collection->worktree->tree);
    for (size_t i = 0; i < collection->candidates.count; i++) {
        const char *path = collection->candidates.items[i];
        const struct entry *old = manifest_find(&collection->collected->base, path);
        AUTO(version) before = {0};
        AUTO(version) after = {0};
        if ((entry_is_content(old) && !version_open(&before, base, path, error)) ||
            !version_open(&after, tree, path, error))
            return false;
        /* The mode comes from the manifest, since the umask may have changed since the checkout. */
        if (before.mode)
            before.mode = version_mode(old->mode);
        redirect_link(collection, host, path, &after);
        if (!changes_add(&collection->collected->changes, path, &before, &after, error))
            return false;
    }
    return true;
}

bool collect_work(const struct worktree *worktree, const struct host *host,
                  const struct policy *policy, struct collected *collected, struct error *error)
{
    AUTO(collection) collection = {worktree, collected, .base = worktree_file(worktree, "base")};
    if (!scan_work(&collection, host, error) || !find_candidates(&collection, error))
        return false;
    discard_dependencies(&collection);
    return fetch_base(&collection, host, policy, error) && compare(&collection, host, error);
}

void collected_release(struct collected *collected)
{
    changes_release(&collected->changes);
    strings_release(&collected->ignored);
    strings_release(&collected->redirected);
    manifest_release(&collected->base);
}
