#include "worktree/bulk.h"

#include <string.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "worktree/changes.h"

enum {
    NAMED = 8
};

/* A folder that is gone, or has become a link, has no files. */
static bool list_files(const struct bulk *bulk, struct manifest *files)
{
    AUTO_FREE char *root = path_join(bulk->host->project, bulk->path);
    return scan_tree(
        &(struct scan){bulk->host, root, .hidden = bulk->hidden, .includes_ignored = true}, files,
        NULL);
}

void bulk_describe(const struct bulk *bulk, struct buffer *out)
{
    AUTO(manifest) files = {0};
    AUTO(strings) names = {0};
    list_files(bulk, &files);
    for (int nested = 0; nested < 2; nested++) {
        for (size_t i = 0; i < files.count; i++) {
            if ((strchr(files.entries[i].path, '/') != NULL) == nested)
                strings_add(&names, files.entries[i].path);
        }
    }
    AUTO_FREE char *summary = strings_summary(&names, NAMED);
    buffer_add_text(out, "=== added ");
    changes_add_name(out, bulk->path);
    buffer_add_text(out, "/, which the turn also ignored\n\\ Not shown: ");
    changes_add_name(out, names.count ? summary : "it is gone now");
    buffer_add_char(out, '\n');
}

bool bulk_is_from(const struct bulk *bulk, int64_t start_ns, int64_t end_ns)
{
    const struct manifest start = {.taken_ns = start_ns};
    AUTO(manifest) files = {0};
    list_files(bulk, &files);
    for (size_t i = 0; i < files.count; i++) {
        const struct entry *entry = &files.entries[i];
        if (entry_is_content(entry) &&
            (manifest_predates(&start, entry->modified_ns) || entry->changed_ns > end_ns))
            return false;
    }
    return true;
}

bool bulk_remove(const struct bulk *bulk, struct error *error)
{
    AUTO(manifest) files = {0};
    if (!list_files(bulk, &files))
        return true;
    AUTO_FREE char *git_dir = xformat("%s/%s/.git", bulk->host->project, bulk->path);
    const char *in_use = path_below(bulk->host->directory, bulk->host->project);
    bool goes_whole = !file_mode(git_dir) && !(in_use && path_within(in_use, bulk->path));
    for (size_t i = 0; i < files.count; i++)
        goes_whole = goes_whole && entry_is_content(&files.entries[i]);

    AUTO_CLOSE int project = directory_open_real(bulk->host->project);
    if (goes_whole) {
        AUTO_CLOSE int parent = directory_open_parent(project, bulk->path);
        return (parent >= 0 && directory_remove_tree(parent, path_name(bulk->path))) ||
               error_system(error, "cannot remove %s", bulk->path);
    }
    for (size_t i = 0; i < files.count; i++) {
        AUTO_FREE char *path = path_join(bulk->path, files.entries[i].path);
        if (entry_is_content(&files.entries[i]) &&
            !version_write(&(struct version){0}, project, path, in_use, error))
            return false;
    }
    return true;
}
