#include "worktree/capture.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "worktree/folders.h"
#include "worktree/intake.h"
#include "worktree/room.h"
#include "worktree/scan.h"

/* No editing tool takes a larger file. */
#define MAX_FILE (64 * (int64_t)MIB)
#define MAX_SMALL_FILE ((int64_t)MIB)
#define MAX_SMALL_TOTAL (64 * (int64_t)MIB)

bool capture_status(int root, const char *path, struct stat *status)
{
    AUTO_CLOSE int parent = directory_open_parent(root, path);
    return parent >= 0 && fstatat(parent, path_name(path), status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_off_limits(const struct snapshots *snapshots, const char *path)
{
    AUTO(strings) names = {0};
    strings_split(&names, path, "/");
    for (size_t i = 0; i < names.count; i++) {
        if (text_equal_folded(names.items[i], ".git"))
            return true;
    }
    return scan_is_hidden(snapshots->host, snapshots->hidden, path);
}

static void capture_folders(int root, const struct strings *paths, struct manifest *folders)
{
    AUTO(strings) above = {0};
    for (size_t i = 0; i < paths->count; i++)
        folders_list_above(paths->items[i], &above);
    strings_sort_unique(&above);
    for (size_t i = 0; i < above.count; i++) {
        struct stat status;
        if (capture_status(root, above.items[i], &status) && S_ISDIR(status.st_mode))
            manifest_add(folders, (struct entry){xstrdup(above.items[i]), .mode = status.st_mode});
    }
}

bool capture_files(struct snapshots *snapshots, const struct strings *paths, struct manifest *files,
                   struct error *error)
{
    AUTO_CLOSE int root = directory_open_real(snapshots->host->project);
    AUTO(strings) wanted = {0};
    for (size_t i = 0; i < paths->count; i++) {
        if (!is_off_limits(snapshots, paths->items[i]))
            strings_add(&wanted, paths->items[i]);
    }
    strings_sort_unique(&wanted);
    manifest_stamp(files);
    for (size_t i = 0; i < wanted.count; i++) {
        struct stat status;
        if (!capture_status(root, wanted.items[i], &status) ||
            !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
            status = (struct stat){0};
        manifest_add(files, entry_of(wanted.items[i], &status));
        if (status.st_mode && status.st_size <= MAX_FILE &&
            !intake_store_one(&files->entries[i], root, &snapshots->objects, error))
            return false;
    }
    capture_folders(root, &wanted, manifest_folders(files));
    manifest_sort(files);
    return objects_commit(&snapshots->objects, error);
}

/* To a comparison, an entry of mode 0 would mean that the path was left out. */
static void copy_present(const struct manifest *files, struct manifest *present)
{
    AUTO(step) copy = {.before.taken_ns = files->taken_ns};
    manifest_folders(&copy.before);
    for (size_t i = 0; i < files->count; i++) {
        if (files->entries[i].mode)
            step_add(&copy, &files->entries[i], NULL);
    }
    for (size_t i = 0; files->folders && i < files->folders->count; i++)
        step_add(&copy, &files->folders->entries[i], NULL);
    *present = copy.before;
    copy.before = (struct manifest){0};
}

bool capture_changes(struct snapshots *snapshots, const struct manifest *files, struct step *step,
                     struct error *error)
{
    AUTO(strings) paths = {0};
    AUTO(manifest) now = {0};
    AUTO(step) present = {0};
    for (size_t i = 0; i < files->count; i++)
        strings_add(&paths, files->entries[i].path);
    if (!capture_files(snapshots, &paths, &now, error))
        return false;
    copy_present(files, &present.before);
    copy_present(&now, &present.after);
    step_compare(step, &present.before, &present.after, NULL);
    return true;
}

bool capture_project(struct snapshots *snapshots, const struct manifest *earlier,
                     const struct manifest *then, struct manifest *now, struct error *error)
{
    const struct host *host = snapshots->host;
    const struct scan scan = {host,
                              host->project,
                              earlier,
                              .hidden = snapshots->hidden,
                              .includes_obeyed = true,
                              .includes_folders = true,
                              .dates_left_out = true};
    AUTO_CLOSE int root = directory_open_real(host->project);
    /* On a disk that is nearly full, the undo needs most of what is left. */
    int64_t budget = room_left(snapshots->directory) / 8;
    budget = budget < MAX_SMALL_TOTAL ? budget : MAX_SMALL_TOTAL;
    if (!scan_tree(&scan, now, error))
        return false;
    for (size_t i = 0; i < now->count; i++) {
        struct entry *entry = &now->entries[i];
        const struct entry *known = manifest_find(then, entry->path);
        if (manifest_is_unchanged(then, known, entry)) {
            entry->hash = xstrdup(known->hash);
        } else if (entry_is_content(entry) && entry->size <= MAX_SMALL_FILE &&
                   entry->size <= budget) {
            budget -= entry->size;
            if (!intake_store_one(entry, root, &snapshots->objects, error))
                return false;
        }
    }
    return objects_commit(&snapshots->objects, error);
}
