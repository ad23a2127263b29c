#include "worktree/changes.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/table.h"
#include "base/text.h"
#include "sandbox/obeyed.h"

#define MAX_BYTES (2047 * MIB)

enum {
    MAX_SYNCED_SINGLY = 200
};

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

static const struct version *side_of(const struct change *change, bool after)
{
    return after ? &change->after : &change->before;
}

/*
 * Names of one file that all get the same version stay one file. `firsts` has the first change to
 * each file of several names. Returns whether this one could be staged as a link to that.
 */
static bool stage_as_link(struct table *firsts, struct change *change, int root, bool after)
{
    AUTO_CLOSE int directory = directory_open_parent(root, change->path);
    struct stat status;
    if (!file_status(directory, path_name(change->path), &status) || !S_ISREG(status.st_mode) ||
        status.st_nlink < 2)
        return false;
    AUTO_FREE char *key = xformat("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    const struct change *first = table_get(firsts, key);
    if (!first)
        table_add(firsts, key, change);
    return first && version_equal(side_of(first, after), side_of(change, after)) &&
           version_stage_link(root, first->path, change->path);
}

/* Syncing a whole file system waits for other programs' data too, so it pays only for many files.
 */
static bool stage_all(const struct changes *changes, int root, bool after, struct error *error)
{
    bool syncs_each = changes->count <= MAX_SYNCED_SINGLY;
    AUTO(table) firsts = {0};
    for (size_t i = 0; i < changes->count; i++) {
        struct change *change = &changes->items[i];
        if (side_of(change, after)->mode && !stage_as_link(&firsts, change, root, after) &&
            !version_stage(side_of(change, after), root, change->path, syncs_each, error))
            return false;
    }
    dev_t synced = (dev_t)-1;
    for (size_t i = 0; !syncs_each && i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        if (side_of(change, after)->mode &&
            !version_sync_staged(root, change->path, &synced, error))
            return false;
    }
    return true;
}

/* Writing many files takes seconds, in which the user may save one, and nothing holds that save. */
static bool check_unchanged(const struct change *change, int root, struct error *error)
{
    return version_is_at(&change->before, root, change->path) ||
           error_set(error, "%s changed in the meantime", change->path);
}

/* `replaces` says that the versions before are expected below `root`. */
static bool write_all(const struct changes *changes, int root, bool after, bool replaces,
                      const char *in_use, struct error *error)
{
    /* Removals come first, since a file may have to make way for a directory, or the reverse. */
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        if (side_of(change, after)->mode)
            continue;
        if ((replaces && !check_unchanged(change, root, error)) ||
            !version_write(side_of(change, after), root, change->path, in_use, error))
            return false;
    }
    /*
     * All files are made before any is replaced, because ext4 can take longer to make a file for
     * each that it has just freed.
     */
    bool done = stage_all(changes, root, after, error);
    for (size_t i = 0; done && i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        if (side_of(change, after)->mode)
            done = (!replaces || check_unchanged(change, root, error)) &&
                   version_place(root, change->path, error);
    }
    for (size_t i = 0; !done && i < changes->count; i++)
        version_clean_up(root, changes->items[i].path);
    return done;
}

bool changes_apply(const struct changes *changes, int root, const char *in_use, struct error *error)
{
    return write_all(changes, root, true, true, in_use, error);
}

bool changes_write(const struct changes *changes, const char *directory, bool after,
                   struct error *error)
{
    AUTO_CLOSE int root =
        directory_make_private(directory, error) ? directory_open_real(directory) : -1;
    if (root < 0)
        return error_system(error, "cannot open %s", directory);
    return write_all(changes, root, after, false, NULL, error);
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
