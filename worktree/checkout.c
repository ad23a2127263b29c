#include "worktree/checkout.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "sandbox/hidden_files.h"
#include "worktree/dependencies.h"
#include "worktree/git.h"
#include "worktree/history.h"
#include "worktree/private_repository.h"
#include "worktree/scan.h"
#include "worktree/version.h"

#define GITLINK "160000 "

struct work {
    const struct worktree *worktree;
    const struct checkout_request *request;
    struct git git;
    char *base;
    /* The origin's shared folders, and then the dependency folders that were found. */
    struct strings shared;
};

static void work_release(struct work *work)
{
    git_release(&work->git);
    free_pointer(&work->base);
    strings_release(&work->shared);
}

static char *find_head(struct work *work, const char *source, struct error *error)
{
    char *commit =
        git_ask(&work->git, source, GIT_ARGS("rev-parse", "--verify", "HEAD^{commit}"), error);
    if (!commit && strstr(error->message, "Needed a single revision"))
        error_set(error,
                  "a task starts from a commit, and %s has none yet. Commit first, or do the work "
                  "yourself",
                  source);
    return commit;
}

/* Returns the commit to check out, or "" for a submodule that its superproject's tree lacks. */
static char *find_commit(struct work *work, const struct origin_repository *repository,
                         struct error *error)
{
    AUTO_FREE char *source = path_join(work->request->host->project, repository->path);
    if (!*repository->path)
        return find_head(work, source, error);
    AUTO_FREE char *superproject = path_join(
        work->worktree->tree, work->request->origin->repositories[repository->superproject].path);
    AUTO_FREE char *place = path_join(work->worktree->tree, repository->path);
    AUTO_CLOSE int directory = directory_open_real(place);
    if (directory < 0)
        return xstrdup("");
    if (work->request->from_working_tree)
        return find_head(work, source, error);
    AUTO_FREE char *listed = git_ask(&work->git, superproject,
                                     GIT_ARGS("--literal-pathspecs", "ls-files", "--stage", "--",
                                              path_below(place, superproject)),
                                     error);
    const char *hash = listed ? text_after(listed, GITLINK) : NULL;
    if (!listed)
        return NULL;
    return hash ? xstrndup(hash, strcspn(hash, " ")) : xstrdup("");
}

static bool explain_checkout(const struct origin_repository *repository, const char *source,
                             struct error *error)
{
    AUTO(git_config) config = {.home = "/"};
    AUTO_FREE char *file = path_join(repository->layout.common_dir, "config");
    git_config_read(&config, file, NULL);
    for (size_t i = 0; i < config.count; i++) {
        if (text_ends_with(config.settings[i].key, ".promisor"))
            return error_wrap(
                error,
                "%s is a partial clone that lacks files of this commit, and a task fetches nothing",
                source);
    }
    return error_wrap(error, "cannot check out %s", source);
}

static bool list_references(struct work *work, const char *source, struct buffer *references,
                            struct error *error)
{
    AUTO(buffer) output = {0};
    AUTO(strings) lines = {0};
    if (!git_run(&work->git, source, GIT_ARGS("for-each-ref", "--format=%(objectname) %(refname)"),
                 &output, error))
        return false;
    strings_split(&lines, buffer_text(&output), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (!text_ends_with(lines.items[i], " refs/stash"))
            buffer_format(references, "%s\n", lines.items[i]);
    }
    return true;
}

static bool check_out(struct work *work, const struct origin_repository *repository,
                      struct error *error)
{
    AUTO_FREE char *commit = find_commit(work, repository, error);
    if (text_is_empty(commit))
        return commit != NULL;
    AUTO_FREE char *source = path_join(work->request->host->project, repository->path);
    AUTO_FREE char *tree = path_join(work->worktree->tree, repository->path);
    AUTO_FREE char *base = path_join(work->base, repository->path);
    AUTO_FREE char *history = xformat("%s/" WORKTREE_HISTORY "/%td", work->worktree->directory,
                                      repository - work->request->origin->repositories);
    AUTO(buffer) references = {0};
    struct private_repository private = {&repository->layout, commit, &references,
                                         *repository->path ? NULL : &work->shared, NULL};
    /* The base gets a repository of its own, since the sub-agent may do anything to the tree's. */
    if (!list_references(work, source, &references, error) ||
        !private_repository_make(&private, base, error))
        return false;
    private.history = history;
    /* LFS copies the files that it checks out into the history, where the sub-agent finds them. */
    AUTO_FREE char *lfs = xformat("lfs.storage=%s/lfs", history);
    if (!history_make(&(struct history){history, source, &repository->layout, base}, &work->git,
                      error) ||
        !private_repository_make(&private, tree, error) ||
        !git_run(
            &work->git, tree,
            GIT_ARGS("-c", lfs, "-c", "checkout.workers=0", "read-tree", "--reset", "-u", "HEAD"),
            NULL, error))
        return explain_checkout(repository, source, error);
    return private_repository_detach(&private, tree, error);
}

static bool list_uncommitted(struct work *work, const char *path, struct strings *paths,
                             struct error *error)
{
    bool each_file = work->request->from_working_tree;
    AUTO_FREE char *source = path_join(work->request->host->project, path);
    AUTO(strings) lines = {0};
    if (!git_list(&work->git, source,
                  GIT_ARGS("status", "--porcelain", "-z", "--no-renames",
                           each_file ? "--untracked-files=all" : "--untracked-files=normal",
                           each_file ? "--ignore-submodules=all" : "--ignore-submodules=none"),
                  &lines, error))
        return false;
    for (size_t i = 0; i < lines.count; i++) {
        if (strlen(lines.items[i]) > strlen("XY "))
            strings_format(paths, "%s%s%s", path, *path ? "/" : "", lines.items[i] + strlen("XY "));
    }
    return true;
}

/*
 * Copies into the tree and also the base, since git could not restore these files there. Removals
 * come first, as they may make room.
 */
static bool copy_from_project(const struct work *work, const struct strings *paths,
                              struct error *error)
{
    AUTO_CLOSE int project = directory_open_real(work->request->host->project);
    AUTO_CLOSE int tree = directory_open_real(work->worktree->tree);
    AUTO_CLOSE int base = directory_open_real(work->base);
    for (int removing = 1; removing >= 0; removing--) {
        for (size_t i = 0; i < paths->count; i++) {
            const char *path = paths->items[i];
            AUTO(version) version = {0};
            if (!version_open(&version, project, path, error))
                return false;
            if ((version.mode == 0) == removing &&
                !(version_write(&version, tree, path, NULL, error) &&
                  version_write(&version, base, path, NULL, error)))
                return false;
        }
    }
    return true;
}

/* The copies are committed, or `git restore` in the worktree would take back the user's edits. */
static bool commit_copies(struct work *work, const char *repository, const struct strings *paths,
                          struct error *error)
{
    AUTO_FREE char *tree = path_join(work->worktree->tree, repository);
    AUTO(buffer) list = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = *repository ? path_below(paths->items[i], repository) : paths->items[i];
        buffer_add_with_nul(&list, path);
    }
    if (!git_run_with_input(&work->git, tree,
                            GIT_ARGS("-c", "lfs.storage=lfs", "-c", "core.safecrlf=false",
                                     "update-index", "--add", "--remove", "--replace", "-z",
                                     "--stdin"),
                            &list, error))
        return false;
    AUTO_FREE char *content =
        git_ask(&work->git, tree, GIT_ARGS("write-tree", "--missing-ok"), error);
    AUTO_FREE char *commit =
        content ? git_ask(&work->git, tree,
                          GIT_ARGS("-c", "user.name=dgc", "-c", "user.email=dgc@localhost",
                                   "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m",
                                   "Uncommitted work in the project", content),
                          error)
                : NULL;
    return commit && git_run(&work->git, tree, GIT_ARGS("update-ref", "HEAD", commit), NULL, error);
}

static bool copy_uncommitted(struct work *work, const char *repository, struct strings *left_out,
                             struct error *error)
{
    const struct checkout_request *request = work->request;
    AUTO_FREE char *head = xformat("%s/%s/.git/HEAD", work->worktree->tree, repository);
    AUTO(strings) paths = {0};
    if (!list_uncommitted(work, repository, &paths, error))
        return false;
    AUTO(strings) hidden = {0};
    if (paths.count)
        hidden_files_expand(request->host, &request->policy->hide, &hidden);
    for (size_t i = paths.count; i-- > 0;) {
        /* What ends in a slash is a nested repository. */
        if (!file_mode(head) || text_ends_with(paths.items[i], "/") ||
            scan_is_hidden(request->host, &hidden, paths.items[i])) {
            strings_add(left_out, paths.items[i]);
            strings_remove(&paths, i);
        }
    }
    return !paths.count || (copy_from_project(work, &paths, error) &&
                            commit_copies(work, repository, &paths, error));
}

static bool copy_settings(const struct work *work, struct error *error)
{
    const struct host *host = work->request->host;
    AUTO_FREE char *source = path_join(host->project, ".dgc");
    AUTO_FREE char *copy = path_join(work->worktree->tree, ".dgc");
    AUTO(manifest) files = {0};
    AUTO(strings) paths = {0};
    if (!scan_tree(&(struct scan){host, source, .includes_ignored = true}, &files, error))
        return false;
    for (size_t i = 0; i < files.count; i++)
        strings_push(&paths, path_join(".dgc", files.entries[i].path));
    return (directory_remove_tree(AT_FDCWD, copy) ||
            error_system(error, "cannot replace %s", copy)) &&
           copy_from_project(work, &paths, error);
}

static bool link_shared(struct work *work, const char *path, struct error *error)
{
    const char *project = work->request->host->project;
    AUTO_FREE char *argument = xformat("./%s", path);
    if (!git_run(&work->git, project, GIT_ARGS("check-ignore", "--", argument), NULL, NULL))
        return error_set(
            error, "subagent_link_paths takes only folders that git ignores, and %s is not one",
            path);
    if (dependencies_are_in(work->request->host, path))
        return true;
    AUTO_CLOSE int tree = directory_open_real(work->worktree->tree);
    AUTO(version) link = {.mode = S_IFLNK};
    buffer_format(&link.bytes, "%s/%s", project, path);
    return version_write(&link, tree, path, NULL, error);
}

/* A folder is of no use where the worktree lacks its place, or has files of its own there. */
static bool has_room(const struct work *work, const char *path)
{
    AUTO_CLOSE int tree = directory_open_real(work->worktree->tree);
    AUTO_FREE char *above = path_parent(path);
    AUTO_CLOSE int parent =
        strchr(path, '/') && strings_contain(&work->request->origin->shared, path)
            ? directory_make_below(tree, above, ACCESSPERMS)
            : directory_open_parent(tree, path);
    struct stat status;
    return parent >= 0 && !file_status(parent, path_name(path), &status);
}

static bool share_dependencies(const struct work *work, struct strings *shared, struct error *error)
{
    const struct checkout_request *request = work->request;
    const struct strings *hidden = &request->policy->hide;
    AUTO(buffer) list = {0};
    for (size_t i = 0; i < work->shared.count; i++) {
        const char *path = work->shared.items[i];
        if (!dependencies_are_in(request->host, path) ||
            scan_is_hidden(request->host, hidden, path) || !has_room(work, path))
            continue;
        if (!dependencies_copy(request->host, hidden, work->worktree->tree, path, error))
            return error_wrap(error, "cannot share %s with the sub-agent", path);
        buffer_add_with_nul(&list, path);
        strings_add_once(shared, path);
    }
    AUTO_FREE char *file = worktree_file(work->worktree, WORKTREE_DEPENDENCIES);
    return !list.length || file_create_real(file, 0600, &list, error);
}

static bool write_manifest(const struct work *work, struct error *error)
{
    const struct strings *shared = &work->request->origin->shared;
    AUTO(manifest) manifest = {0};
    AUTO_FREE char *file = worktree_file(work->worktree, "manifest");
    if (!scan_tree(
            &(struct scan){work->request->host, work->worktree->tree, .includes_ignored = true},
            &manifest, error))
        return false;
    for (size_t i = 0; i < shared->count; i++) {
        struct entry *link = manifest_find(&manifest, shared->items[i]);
        if (link)
            link->mode = 0;
    }
    return manifest_save(&manifest, file, error);
}

bool checkout_worktree(const struct worktree *worktree, const struct checkout_request *request,
                       struct strings *left_out, struct strings *shared, struct error *error)
{
    const struct origin *origin = request->origin;
    AUTO(work) work = {worktree, request, .base = worktree_file(worktree, "base")};
    git_open(&work.git, request->host, request->policy, worktree->directory);
    strings_extend(&work.shared, &origin->shared);
    strings_extend(shared, &origin->shared);
    bool done = worktree_describe(worktree, request->description, error) &&
                (!request->finds_dependencies ||
                 dependencies_find(&work.git, request->host, origin, &work.shared, error));
    for (size_t i = 0; done && i < origin->count; i++)
        done = check_out(&work, &origin->repositories[i], error);
    for (size_t i = 0; done && request->from_working_tree && i < origin->count; i++)
        done = copy_uncommitted(&work, origin->repositories[i].path, left_out, error);
    done = done && (request->from_working_tree || list_uncommitted(&work, "", left_out, error));
    for (size_t i = 0; done && i < origin->shared.count; i++)
        done = link_shared(&work, origin->shared.items[i], error);
    return done && (!request->copies_settings || copy_settings(&work, error)) &&
           share_dependencies(&work, shared, error) && write_manifest(&work, error);
}
