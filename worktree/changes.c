#include "worktree/changes.h"

#include <stdlib.h>

#include "base/directory.h"
#include "sandbox/obeyed.h"

#define MAX_BYTES (2047 * MIB)

bool changes_add(struct changes *changes, const char *path, struct version *before,
                 struct version *after, struct error *error)
{
    if (version_equal(before, after)) {
        version_release(before);
        version_release(after);
        return true;
    }
    changes->bytes += version_length(before) + version_length(after);
    changes->items = array_grow(changes->items, changes->count, sizeof(struct change));
    changes->items[changes->count++] =
        (struct change){xstrdup(path), version_take(before), version_take(after), obeyed_by(path)};
    return changes->bytes <= MAX_BYTES || error_set(error, "the changed files hold over 2 GiB");
}

bool changes_write_at(const struct changes *changes, int root, bool after, const char *in_use,
                      struct error *error)
{
    /* Removals come first, since a file may have to make way for a directory, or the reverse. */
    for (int removing = 1; removing >= 0; removing--) {
        for (size_t i = 0; i < changes->count; i++) {
            const struct change *change = &changes->items[i];
            const struct version *version = after ? &change->after : &change->before;
            if ((version->mode == 0) == removing &&
                !version_write(version, root, change->path, in_use, error))
                return false;
        }
    }
    return true;
}

bool changes_write(const struct changes *changes, const char *directory, bool after,
                   struct error *error)
{
    AUTO_CLOSE int root =
        directory_make_private(directory, error) ? directory_open_real(directory) : -1;
    if (root < 0)
        return error_system(error, "cannot open %s", directory);
    return changes_write_at(changes, root, after, NULL, error);
}

void changes_release(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        free(changes->items[i].path);
        version_release(&changes->items[i].before);
        version_release(&changes->items[i].after);
    }
    free(changes->items);
    *changes = (struct changes){0};
}
