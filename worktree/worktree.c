#include "worktree/worktree.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "worktree/manifest.h"

enum {
    FORMAT_VERSION = 1
};

static char *project_directory(const struct host *host, const char *root)
{
    AUTO_FREE char *base =
        root ? path_expand(root, host->home, host->home) : path_join(host->state, "worktrees");
    AUTO_FREE char *directory = host_project_directory(host, base);
    return route_locate(directory);
}

static void adopt(struct worktree *worktree, const char *parent, const char *id, int lock)
{
    *worktree = (struct worktree){xstrdup(id), path_join(parent, id), .lock = lock};
    worktree->tree = worktree_file(worktree, "tree");
}

bool worktree_claim(struct worktree *worktree, const struct host *host, const char *root,
                    struct error *error)
{
    AUTO_FREE char *directory = project_directory(host, root);
    if (root && path_within(directory, host->project))
        return error_set(
            error,
            "subagent_worktree_root must lie outside the project, where its commands cannot write");
    if (!directory_make_private(directory, error))
        return false;
    AUTO_CLOSE int parent = directory_open_real(directory);
    AUTO_FREE char *id = NULL;
    int lock = directory_claim(parent, "", &id);
    if (lock < 0)
        return error_system(error, "cannot make a directory in %s", directory);
    adopt(worktree, directory, id, lock);
    return true;
}

static bool is_complete(const char *directory)
{
    AUTO_FREE char *manifest = path_join(directory, "manifest");
    return file_mode(manifest) || !file_is_missing(errno);
}

static json_t *read_record(const char *directory, struct error *error)
{
    AUTO_FREE char *file = path_join(directory, "task.json");
    return json_load_versioned(file, FORMAT_VERSION, error);
}

bool worktree_open(struct worktree *worktree, const struct host *host, const char *root,
                   const char *id, struct error *error)
{
    AUTO_FREE char *parent = project_directory(host, root);
    AUTO_FREE char *directory = path_join(parent, id);
    if (strpbrk(id, "/.") || !is_complete(directory))
        return error_set(error, "There is no task \"%s\". /tasks lists them.", id);
    AUTO_JSON json_t *record = read_record(directory, error);
    if (!record)
        return false;
    int lock = directory_lock(AT_FDCWD, directory);
    if (lock < 0)
        return error_set(error, "The task %s is running, in this dgc or another.", id);
    adopt(worktree, parent, id, lock);
    return true;
}

char *worktree_file(const struct worktree *worktree, const char *name)
{
    return path_join(worktree->directory, name);
}

bool worktree_describe(const struct worktree *worktree, const char *description,
                       struct error *error)
{
    AUTO_FREE char *file = worktree_file(worktree, "task.json");
    AUTO_JSON json_t *record =
        json_pack("{si so}", "version", FORMAT_VERSION, "description", json_text(description));
    return json_save_private(record, file, error);
}

void worktree_note_written(const struct worktree *worktree, const char *path)
{
    manifest_note_path(worktree->lock, "written", path);
}

bool worktree_remove(const struct worktree *worktree, struct error *error)
{
    /* The manifest goes first, so that a half removed tree is never taken for deleted files. */
    AUTO_FREE char *manifest = worktree_file(worktree, "manifest");
    return ((unlink(manifest) == 0 || errno == ENOENT) &&
            directory_remove_tree(AT_FDCWD, worktree->directory)) ||
           error_system(error, "cannot remove %s", worktree->directory);
}

void worktree_release(struct worktree *worktree)
{
    if (worktree->id)
        close(worktree->lock);
    free_pointer(&worktree->id);
    free_pointer(&worktree->directory);
    free_pointer(&worktree->tree);
}

static void add_listed(json_t *list, const char *directory)
{
    AUTO_CLOSE int lock = directory_lock(AT_FDCWD, directory);
    AUTO(error) error = {0};
    AUTO_JSON json_t *record = read_record(directory, &error);
    if (!is_complete(directory)) {
        /* A later format may have no manifest. */
        AUTO_FREE char *file = path_join(directory, "task.json");
        if (lock >= 0 && (record || !file_mode(file)))
            directory_remove_tree(AT_FDCWD, directory);
        return;
    }
    AUTO_FREE char *tree = path_join(directory, "tree");
    json_array_append_new(
        list, json_pack("{so so so sb}", "id", json_text(path_name(directory)), "description",
                        json_text(record ? json_get_text(record, "description") : error.message),
                        "tree", json_text(tree), "running", lock < 0));
}

json_t *worktree_list(const struct host *host, const char *root)
{
    AUTO_FREE char *parent = project_directory(host, root);
    AUTO(strings) names = {0};
    json_t *list = json_array();
    directory_list(AT_FDCWD, parent, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *directory = path_join(parent, names.items[i]);
        add_listed(list, directory);
    }
    return list;
}
