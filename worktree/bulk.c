#include "worktree/bulk.h"

#include <string.h>

#include "base/path.h"
#include "worktree/changes.h"

enum {
    NAMED = 8
};

bool bulk_list(const struct bulk *bulk, struct manifest *files)
{
    AUTO_FREE char *root = path_join(bulk->host->project, bulk->path);
    const struct scan scan = {bulk->host, root, .hidden = bulk->hidden, .includes_ignored = true,
                              .includes_folders = true};
    return scan_tree(&scan, files, NULL);
}

void bulk_describe(const struct bulk *bulk, struct buffer *out)
{
    AUTO(manifest) files = {0};
    AUTO(strings) names = {0};
    bulk_list(bulk, &files);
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

bool bulk_is_from(const struct manifest *files, int64_t start_ns, int64_t end_ns)
{
    const struct manifest start = {.taken_ns = start_ns};
    for (size_t i = 0; i < files->count; i++) {
        const struct entry *entry = &files->entries[i];
        if (entry_is_content(entry) &&
            (manifest_predates(&start, entry->modified_ns) || entry->changed_ns > end_ns))
            return false;
    }
    return true;
}
