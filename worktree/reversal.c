#include "worktree/reversal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "worktree/bulk.h"
#include "worktree/capture.h"
#include "worktree/room.h"

#define MAX_IN_MEMORY (2000 * (int64_t)MIB)
#define MAX_BULK (512 * (int64_t)MIB)
/* The records and the journal need this much, whatever the files' sizes. */
#define OVERHEAD (96 * (int64_t)KIB)

static void leave(struct reversal *reversal, const char *path)
{
    const struct step *step = reversal->step;
    step_add(&reversal->left, manifest_find(&step->before, path),
             manifest_find(&step->after, path));
}

static void add_obstacle(struct reversal *reversal, const char *path, const char *reason)
{
    strings_format(&reversal->obstacles, "%s (%s)", path, reason);
    leave(reversal, path);
}

/* Each version is written twice: to the journal, and to the store or the project. */
static const char *take_room(struct reversal *reversal, int64_t bytes)
{
    if (2 * bytes > reversal->room)
        return "the disk is too full to save and replace it";
    if (bytes > reversal->memory)
        return "the changed files hold over 2 GiB";
    reversal->room -= 2 * bytes;
    reversal->memory -= bytes;
    return NULL;
}

static bool was_made(const struct reversal *reversal, const char *folder)
{
    const struct step *step = reversal->step;
    return reversal->lacks_folders || (manifest_find(step->after.folders, folder) &&
                                       !manifest_find(step->before.folders, folder));
}

/* Returns whether the folder will be gone once the step's new files are, and lists what is in it.
 */
static bool gives_way(const struct reversal *reversal, const char *folder, struct strings *inner)
{
    AUTO_CLOSE int directory = directory_open_below(reversal->root, folder);
    AUTO(strings) names = {0};
    if (!was_made(reversal, folder) || directory < 0 || !directory_list(directory, ".", &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(folder, names.items[i]);
        if (!table_get(&reversal->removed, path) && !gives_way(reversal, path, inner))
            return false;
    }
    strings_add(inner, folder);
    return true;
}

/* Returns why nothing can be written or removed at `path`, or NULL. */
static const char *check_way(const struct reversal *reversal, const char *path)
{
    AUTO_FREE char *above = path_parent(path);
    struct stat status;
    AUTO_CLOSE int folder = directory_open_below(reversal->root, above);
    if (folder < 0) {
        if (capture_status(reversal->root, above, &status) && !table_get(&reversal->removed, above))
            return "a link or a file is on the way to it";
        return strchr(path, '/') ? check_way(reversal, above) : "the project cannot be opened";
    }
    if (faccessat(folder, ".", W_OK | X_OK, AT_EACCESS) == 0)
        return NULL;
    bool can_unlock = errno == EACCES && strchr(path, '/') && fstat(folder, &status) == 0 &&
                      status.st_uid == geteuid();
    return can_unlock ? NULL : "its folder cannot be written";
}

/* Reads what is at `path`. Returns why that cannot be saved, or NULL. */
static const char *read_now(const struct reversal *reversal, const char *path, struct stat *status,
                            struct version *now)
{
    if (!capture_status(reversal->root, path, status))
        *status = (struct stat){0};
    mode_t mode = status->st_mode;
    if (mode && !S_ISREG(mode) && !S_ISLNK(mode) && !S_ISDIR(mode))
        return "a FIFO, a socket or a device is there now";
    if (status->st_size > (off_t)MAX_VERSION)
        return "at over 512 MiB, it is too large to save";
    return version_read(now, reversal->root, path, NULL) ? NULL
                                                         : "it cannot be read, and so not saved";
}

static bool is_as_recorded(struct reversal *reversal, const struct entry *recorded,
                           const struct stat *status, const struct version *now)
{
    AUTO(version) then = {0};
    if (!recorded || recorded->hash)
        return objects_get(&reversal->snapshots->objects, recorded, &then, NULL) &&
               version_equal(now, &then);
    struct entry found = entry_of(recorded->path, status);
    free_pointer(&found.path);
    return found.mode == recorded->mode && found.size == recorded->size &&
           found.modified_ns == recorded->modified_ns;
}

/* What the step says of files that came from a place which was not recorded. */
struct suspicion {
    /* The hashes of the contents that it replaced or removed. */
    struct table known;
    /* It removed something that was not recorded. */
    bool lost_unrecorded;
};

static void suspicion_release(struct suspicion *suspicion)
{
    table_release(&suspicion->known);
}

static void gather_suspicion(const struct step *step, struct suspicion *suspicion)
{
    for (size_t i = 0; i < step->before.count; i++) {
        const struct entry *old = &step->before.entries[i];
        if (old->hash)
            table_add_once(&suspicion->known, old->hash);
        else if (!manifest_find(&step->after, old->path))
            suspicion->lost_unrecorded = true;
    }
}

/* Unknown content is suspect if it is older than the step, or came as an unrecorded file went. */
static bool seems_moved(const struct reversal *reversal, const struct suspicion *suspicion,
                        const struct entry *old, const struct entry *new)
{
    if (reversal->is_exact || !new || !new->hash || !S_ISREG(new->mode) ||
        table_get(&suspicion->known, new->hash))
        return false;
    return manifest_predates(&reversal->step->before, new->modified_ns) ||
           (suspicion->lost_unrecorded && !old);
}

static bool plan_file(struct reversal *reversal, const struct suspicion *suspicion,
                      const char *path, struct error *error)
{
    const struct entry *old = manifest_find(&reversal->step->before, path);
    const struct entry *new = manifest_find(&reversal->step->after, path);
    AUTO(version) now = {0};
    AUTO(version) wanted = {0};
    AUTO(strings) inner = {0};
    struct stat status;
    if (!(old ? old : new)->hash) {
        strings_add(&reversal->unrecorded, path);
        return true;
    }
    const char *obstacle = read_now(reversal, path, &status, &now);
    if (!objects_get(&reversal->snapshots->objects, old, &wanted, NULL))
        obstacle = "its copy cannot be read from the checkpoint store";
    if (!obstacle && version_equal(&now, &wanted))
        return true;
    if (!obstacle && S_ISDIR(status.st_mode) && !gives_way(reversal, path, &inner))
        obstacle = "a folder with other files is there now";
    obstacle = obstacle ? obstacle : check_way(reversal, path);

    bool moved = !obstacle && seems_moved(reversal, suspicion, old, new);
    if (!obstacle &&
        (moved || reversal->is_unfinished || !is_as_recorded(reversal, new, &status, &now))) {
        reversal->suspects_moves = reversal->suspects_moves || moved;
        strings_add(&reversal->edited, path);
        if (!reversal->overwrites) {
            leave(reversal, path);
            return true;
        }
    }
    if (!obstacle)
        obstacle = take_room(reversal, (int64_t)(now.bytes.length + wanted.bytes.length));
    if (obstacle) {
        add_obstacle(reversal, path, obstacle);
        return true;
    }
    strings_extend(&reversal->in_the_way, &inner);
    if (!old)
        table_add_once(&reversal->removed, path);
    return changes_add(&reversal->changes, path, &now, &wanted, error);
}

/* Returns why the bulk folder, which has these files, must stay, or NULL. */
static const char *check_bulk(struct reversal *reversal, const char *path,
                              const struct manifest *files)
{
    int64_t size = 0;
    for (size_t i = 0; i < files->count; i++)
        size += files->entries[i].size;
    if (size > MAX_BULK)
        return "at over 512 MiB, it is too large to save";
    const char *obstacle = check_way(reversal, path);
    return obstacle ? obstacle : take_room(reversal, size);
}

/* Removes a bulk folder file by file, so that each is saved. Adds its folders to `folders`. */
static bool plan_bulk(struct reversal *reversal, const struct suspicion *suspicion,
                      const char *path, struct manifest *folders, struct error *error)
{
    const struct step *step = reversal->step;
    const struct bulk bulk = {reversal->snapshots->host, reversal->snapshots->hidden, path};
    AUTO(manifest) files = {0};
    if (!bulk_list(&bulk, &files))
        return true;
    if (suspicion->lost_unrecorded || reversal->is_unfinished ||
        !bulk_is_from(&files, step->before.taken_ns, step->after.taken_ns)) {
        reversal->suspects_moves = true;
        strings_add(&reversal->edited, path);
        if (!reversal->overwrites)
            return true;
    }
    const char *obstacle = check_bulk(reversal, path, &files);
    if (obstacle) {
        add_obstacle(reversal, path, obstacle);
        return true;
    }
    strings_add(&reversal->bulk, path);
    manifest_add(folders, (struct entry){.path = xstrdup(path)});
    for (size_t i = 0; i < files.folders->count; i++)
        manifest_add(folders,
                     (struct entry){.path = path_join(path, files.folders->entries[i].path)});
    for (size_t i = 0; i < files.count; i++) {
        AUTO_FREE char *file = path_join(path, files.entries[i].path);
        AUTO(version) now = {0};
        struct stat status;
        if (!entry_is_content(&files.entries[i]))
            continue;
        obstacle = read_now(reversal, file, &status, &now);
        obstacle = obstacle ? obstacle : check_way(reversal, file);
        if (obstacle)
            add_obstacle(reversal, file, obstacle);
        else if (!changes_add(&reversal->changes, file, &now, &(struct version){0}, error))
            return false;
    }
    return true;
}

/* `holds_change` says that a file below the folder is written or removed. */
static mode_t wanted_mode(const struct reversal *reversal, const char *path, mode_t now,
                          bool holds_change)
{
    const struct entry *old = manifest_find(reversal->step->before.folders, path);
    const struct entry *new = manifest_find(reversal->step->after.folders, path);
    bool is_untouched = now == (new ? new->mode : 0) && !reversal->is_unfinished;
    if (old && (is_untouched || reversal->overwrites || (!now && holds_change)))
        return old->mode;
    const struct manifest *files = &reversal->step->before;
    bool gets_file = manifest_holds(files, path) && !manifest_find(files, path);
    if (now)
        return was_made(reversal, path) && !gets_file ? 0 : now;
    mode_t mask = umask(0);
    umask(mask);
    return holds_change ? S_IFDIR | (ACCESSPERMS & ~mask) : 0;
}

static void plan_folders(struct reversal *reversal, struct manifest *in_bulk)
{
    AUTO(strings) paths = {0};
    AUTO(manifest) above_changes = {0};
    for (size_t i = 0; i < reversal->changes.count; i++)
        folders_list_above(reversal->changes.items[i].path, &paths);
    strings_sort_unique(&paths);
    manifest_add_paths(&above_changes, &paths);
    manifest_sort(in_bulk);
    for (size_t i = 0; i < in_bulk->count; i++)
        strings_add(&paths, in_bulk->entries[i].path);
    step_list_folders(reversal->step, &paths);
    /* A folder that is made or removed needs the ones above it too. */
    AUTO(strings) above = {0};
    for (size_t i = 0; i < paths.count; i++)
        folders_list_above(paths.items[i], &above);
    strings_extend(&paths, &above);
    strings_sort_unique(&paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        mode_t now = folders_mode(reversal->root, path);
        bool holds_change = manifest_find(&above_changes, path) != NULL;
        mode_t wanted =
            manifest_find(in_bulk, path) ? 0 : wanted_mode(reversal, path, now, holds_change);
        if (now || wanted)
            folders_add(&reversal->folders, path, now, wanted);
    }
}

static void measure_room(struct reversal *reversal)
{
    int64_t in_store = room_left(reversal->snapshots->directory);
    int64_t in_project = room_left(reversal->snapshots->host->project);
    reversal->room = (in_store < in_project ? in_store : in_project) - OVERHEAD;
    reversal->memory = MAX_IN_MEMORY;
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const struct change *)left)->path, ((const struct change *)right)->path);
}

bool reversal_plan(struct reversal *reversal, struct error *error)
{
    const struct step *step = reversal->step;
    AUTO(suspicion) suspicion = {0};
    AUTO(manifest) in_bulk = {0};
    AUTO_CLOSE int root = directory_open_real(reversal->snapshots->host->project);
    if (root < 0)
        return error_system(error, "cannot open %s", reversal->snapshots->host->project);
    reversal->root = root;
    measure_room(reversal);
    gather_suspicion(step, &suspicion);
    /* New files come first, since whether an old one has a place depends on which of them go. */
    bool planned = true;
    for (size_t i = 0; planned && i < step->after.count; i++) {
        const struct entry *new = &step->after.entries[i];
        if (!entry_is_bulk(new) && !manifest_find(&step->before, new->path))
            planned = plan_file(reversal, &suspicion, new->path, error);
    }
    for (size_t i = 0; planned && i < step->before.count; i++)
        planned = plan_file(reversal, &suspicion, step->before.entries[i].path, error);
    if (reversal->changes.count)
        qsort(reversal->changes.items, reversal->changes.count, sizeof(struct change), by_path);
    reversal->listed = reversal->changes.count;
    for (size_t i = 0; planned && i < step->after.count; i++) {
        if (entry_is_bulk(&step->after.entries[i]))
            planned = plan_bulk(reversal, &suspicion, step->after.entries[i].path, &in_bulk, error);
    }
    plan_folders(reversal, &in_bulk);
    strings_sort(&reversal->edited);
    strings_sort(&reversal->unrecorded);
    step_sort(&reversal->left);
    return planned;
}

void reversal_release(struct reversal *reversal)
{
    changes_release(&reversal->changes);
    strings_release(&reversal->bulk);
    folders_release(&reversal->folders);
    strings_release(&reversal->in_the_way);
    strings_release(&reversal->edited);
    strings_release(&reversal->unrecorded);
    strings_release(&reversal->obstacles);
    step_release(&reversal->left);
    table_release(&reversal->removed);
}
