#include "worktree/folders.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"

void folders_list_above(const char *path, struct strings *above)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        strings_push(above, xstrndup(path, (size_t)(slash - path)));
}

mode_t folders_mode(int root, const char *path)
{
    AUTO_CLOSE int folder = directory_open_below(root, path);
    struct stat status;
    return folder >= 0 && fstat(folder, &status) == 0 ? status.st_mode : 0;
}

void folders_add(struct folders *folders, const char *path, mode_t now, mode_t wanted)
{
    folders->items = array_grow(folders->items, folders->count, sizeof(struct folder));
    folders->items[folders->count++] = (struct folder){xstrdup(path), now, wanted};
}

void folders_describe(const struct folders *folders, struct step *step)
{
    for (size_t i = 0; i < folders->count; i++) {
        const struct folder *folder = &folders->items[i];
        const struct entry now = {folder->path, .mode = folder->now};
        const struct entry wanted = {folder->path, .mode = folder->wanted};
        if (now.mode != wanted.mode)
            step_add(step, now.mode ? &now : NULL, wanted.mode ? &wanted : NULL);
    }
}

/* The first way needs the right to search the folder, and not every system has the second. */
static bool set_mode(int root, const char *path, mode_t mode)
{
    if (folders_mode(root, path) == mode)
        return true;
    AUTO_CLOSE int folder = directory_open_below(root, path);
    AUTO_CLOSE int parent = directory_open_parent(root, path);
    return folder >= 0 &&
           (fchmodat(folder, ".", mode & ALLPERMS, 0) == 0 ||
            fchmodat(parent, path_name(path), mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0);
}

void folders_unlock(const struct folders *folders, int root)
{
    for (size_t i = 0; i < folders->count; i++) {
        const struct folder *folder = &folders->items[i];
        if (folder->now && (folder->now & S_IRWXU) != S_IRWXU)
            set_mode(root, folder->path, folder->now | S_IRWXU);
    }
}

static bool remove_if_empty(int root, const char *path)
{
    AUTO_CLOSE int parent = directory_open_parent(root, path);
    return parent >= 0 && unlinkat(parent, path_name(path), AT_REMOVEDIR) == 0;
}

static void settle(const struct folders *folders, int root, bool as_wanted, const char *in_use,
                   struct strings *failures)
{
    /* A folder's mode is set after all that is in it, since it may forbid that work. */
    for (size_t i = folders->count; i-- > 0;) {
        const struct folder *folder = &folders->items[i];
        mode_t mode = as_wanted ? folder->wanted : folder->now;
        if (mode) {
            AUTO_CLOSE int made = directory_make_below(root, folder->path, S_IRWXU);
            if (made < 0 || !set_mode(root, folder->path, mode))
                strings_format(failures, "%s/ (%s)", folder->path,
                               made < 0 ? "it cannot be made" : "its mode cannot be set");
        } else if ((text_equal(folder->path, in_use) || !remove_if_empty(root, folder->path)) &&
                   folder->now) {
            set_mode(root, folder->path, folder->now);
        }
    }
}

void folders_apply(struct folders *folders, int root, const char *in_use, struct strings *failures)
{
    settle(folders, root, true, in_use, failures);
    for (size_t i = 0; i < folders->count; i++)
        folders->items[i].wanted = folders_mode(root, folders->items[i].path);
}

void folders_restore(const struct folders *folders, int root)
{
    AUTO(strings) failures = {0};
    settle(folders, root, false, NULL, &failures);
}

void folders_release(struct folders *folders)
{
    for (size_t i = 0; i < folders->count; i++)
        free(folders->items[i].path);
    free(folders->items);
    *folders = (struct folders){0};
}
