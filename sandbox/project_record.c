#include "sandbox/project_record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"

#define PLACE_FILE "place"
#define PLACE_HEADER "dgc-project 1\n"

enum {
    MAX_ATTEMPTS = 3
};

static void write_place(const struct host *host, int folder)
{
    AUTO_FREE char *parent = path_parent(host->project);
    struct statvfs volume;
    struct stat status;
    if (statvfs(host->project, &volume) != 0 || stat(parent, &status) != 0)
        return;
    AUTO(buffer) now = {0};
    AUTO(buffer) before = {0};
    buffer_format(&now, PLACE_HEADER "%jx %jx %s", (uintmax_t)volume.f_fsid,
                  (uintmax_t)status.st_ino, host->project);
    file_read_at(folder, PLACE_FILE, MIB, &before, NULL);
    if (!text_equal(buffer_text(&before), buffer_text(&now)))
        file_replace_at(folder, PLACE_FILE, &now, &(struct file_attributes){.mode = 0600}, NULL);
}

int project_record_hold(const struct host *host)
{
    AUTO_FREE char *path = host_project_state(host, PROJECT_RECORDS);
    /* `dgc clean` may remove the folder while this waits for its lock. */
    for (int attempt = 0; attempt < MAX_ATTEMPTS && directory_make_private(path, NULL); attempt++) {
        AUTO_CLOSE int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder >= 0 && flock(folder, LOCK_SH) == 0 && file_mode(path)) {
            write_place(host, folder);
            return take_fd(&folder);
        }
    }
    return -1;
}

bool project_record_read(struct project_place *place, const char *folder)
{
    AUTO_FREE char *file = path_join(folder, PLACE_FILE);
    AUTO(buffer) bytes = {0};
    const char *fields =
        file_read(file, MIB, &bytes, NULL) ? text_after(buffer_text(&bytes), PLACE_HEADER) : NULL;
    if (!fields)
        return false;
    char *end = NULL;
    place->file_system = strtoumax(fields, &end, 16);
    place->parent_inode = strtoumax(end, &end, 16);
    place->is_recorded = text_after(end, " /") != NULL;
    place->path = place->is_recorded ? xstrdup(end + 1) : NULL;
    return place->is_recorded;
}

/* Systems make a disk's mount point in these, and remove it again with the disk. */
static bool holds_mount_points(const char *directory)
{
    static const char *const places[] = {"/media", "/run/media", "/mnt", "/net", "/Volumes", NULL};
    static const char *const by_user[] = {"/media", "/run/media", NULL};
    AUTO_FREE char *parent = path_parent(directory);
    return text_in(directory, places) || text_in(parent, by_user);
}

/* `nearest` is what is left of the project's path. It must be the folder that the project was
 * taken out of, and not one that a disk would cover. */
static bool was_removed_from(const struct project_place *place, const char *nearest,
                             struct error *reason)
{
    struct statvfs volume;
    struct stat status;
    AUTO(strings) names = {0};
    if (statvfs(nearest, &volume) != 0 || stat(nearest, &status) != 0 ||
        (S_ISDIR(status.st_mode) && !directory_list(AT_FDCWD, nearest, &names)))
        return error_system(reason, "cannot read %s", nearest);
    if (place->is_recorded && volume.f_fsid != place->file_system)
        return error_set(reason, "it was on another file system than %s is now", nearest);
    bool is_same_parent = place->is_recorded && status.st_ino == place->parent_inode;
    bool is_bare = S_ISDIR(status.st_mode) && !names.count && !is_same_parent;
    if (is_bare || (!place->is_recorded && holds_mount_points(nearest)))
        return error_set(reason, "its disk may not be mounted at %s", nearest);
    return true;
}

enum project_presence project_place_look(const struct project_place *place, struct error *reason)
{
    AUTO(route) route = {0};
    if (!route_find(&route, place->path, reason))
        return PROJECT_OUT_OF_REACH;
    if (route.mode)
        return PROJECT_PRESENT;
    /* The path was a real one, so the project has been moved behind that link. */
    if (route.links.count) {
        error_set(reason, "%s is now a link", route.links.items[0]);
        return PROJECT_OUT_OF_REACH;
    }
    AUTO_FREE char *nearest = path_parent(place->path);
    while (!file_mode(nearest) && file_is_missing(errno))
        replace_text(&nearest, path_parent(nearest));
    return was_removed_from(place, nearest, reason) ? PROJECT_GONE : PROJECT_OUT_OF_REACH;
}

void project_place_release(struct project_place *place)
{
    free_pointer(&place->path);
}
