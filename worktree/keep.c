#include "worktree/keep.h"

#include "base/path.h"
#include "worktree/scan.h"

bool keep_changes(const struct worktree *worktree, const struct host *host, const char *description,
                  const struct changes *changes, struct error *error)
{
    AUTO_FREE char *base = worktree_file(worktree, "base");
    AUTO_FREE char *file = worktree_file(worktree, "manifest");
    AUTO(manifest) manifest = {0};
    for (size_t i = 0; i < changes->count; i++)
        worktree_note_written(worktree, changes->items[i].path);
    return worktree_describe(worktree, description, error) &&
           changes_write(changes, base, false, error) &&
           scan_tree(&(struct scan){host, base, .includes_ignored = true}, &manifest, error) &&
           changes_write(changes, worktree->tree, true, error) &&
           manifest_save(&manifest, file, error);
}
