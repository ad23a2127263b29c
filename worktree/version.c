#include "worktree/version.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/text.h"

/* The name is fixed, so that a recovery can find the file. Writers hold the project's lock. */
#define TEMPORARY ".dgc-applying.tmp"

static bool is_unreachable(int error_number)
{
    return file_is_missing(error_number) || error_number == ELOOP;
}

mode_t version_mode(mode_t mode)
{
    return S_ISLNK(mode) ? S_IFLNK : S_IFREG | (mode & ACCESSPERMS);
}

bool version_read(struct version *version, int root, const char *path, struct error *error)
{
    AUTO_CLOSE int directory = directory_open_parent(root, path);
    struct stat status;
    if (directory < 0 || fstatat(directory, path_name(path), &status, AT_SYMLINK_NOFOLLOW) != 0)
        return is_unreachable(errno) || error_system(error, "cannot read %s", path);
    if (S_ISDIR(status.st_mode))
        return true;
    version->mode = version_mode(status.st_mode);
    if (S_ISLNK(status.st_mode)) {
        AUTO_FREE char *target = file_link_target(directory, path_name(path));
        buffer_add_text(&version->bytes, target ? target : "");
        return target || error_system(error, "cannot read %s", path);
    }

    return file_read_at(directory, path_name(path), MAX_VERSION, &version->bytes, error);
}

static bool remove_path(int root, const char *path, const char *in_use, struct error *error)
{
    AUTO_CLOSE int directory = directory_open_parent(root, path);
    struct stat status;
    bool there = directory >= 0 &&
                 fstatat(directory, path_name(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                 !S_ISDIR(status.st_mode);
    if (there && unlinkat(directory, path_name(path), 0) != 0)
        return error_system(error, "cannot remove %s", path);
    AUTO_FREE char *parent = xstrdup(path);
    while (strchr(parent, '/')) {
        replace_text(&parent, path_parent(parent));
        if (text_equal(parent, in_use))
            break;
        AUTO_CLOSE int holder = directory_open_parent(root, parent);
        if ((holder < 0 || unlinkat(holder, path_name(parent), AT_REMOVEDIR) != 0) &&
            errno != ENOENT)
            break;
    }
    return true;
}

static bool write_temporary(const struct version *version, int directory, const char *name)
{
    if (S_ISLNK(version->mode))
        return symlinkat(buffer_text(&version->bytes), directory, TEMPORARY) == 0;
    AUTO_CLOSE int fd = openat(directory, TEMPORARY, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct stat previous;
    bool replaces = fstatat(directory, name, &previous, AT_SYMLINK_NOFOLLOW) == 0;
    return fd >= 0 && file_fill(fd, &version->bytes,
                                &(struct file_attributes){version->mode & ACCESSPERMS, false,
                                                          replaces ? &previous : NULL});
}

bool version_write(const struct version *version, int root, const char *path, const char *in_use,
                   struct error *error)
{
    if (!version->mode)
        return remove_path(root, path, in_use, error);
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = directory_make_below(root, parent, 0777);
    const char *name = path_name(path);
    if (directory < 0 && is_unreachable(errno))
        return error_set(error, "cannot write %s: there is a link or a file on the way to it",
                         path);
    unlinkat(directory, TEMPORARY, 0);
    /* Only an empty directory gives way. */
    unlinkat(directory, name, AT_REMOVEDIR);
    if (directory >= 0 && write_temporary(version, directory, name) &&
        renameat(directory, TEMPORARY, directory, name) == 0)
        return true;
    error_system(error, "cannot write %s", path);
    unlinkat(directory, TEMPORARY, 0);
    return false;
}

void version_clean_up(int root, const char *path)
{
    AUTO_CLOSE int directory = directory_open_parent(root, path);
    unlinkat(directory, TEMPORARY, 0);
}

bool version_same_content(const struct version *left, const struct version *right)
{
    return (left->mode & S_IFMT) == (right->mode & S_IFMT) &&
           left->bytes.length == right->bytes.length &&
           memcmp(buffer_text(&left->bytes), buffer_text(&right->bytes), left->bytes.length) == 0;
}

bool version_equal(const struct version *left, const struct version *right)
{
    return left->mode == right->mode && version_same_content(left, right);
}

struct version version_take(struct version *version)
{
    struct version taken = *version;
    *version = (struct version){0};
    return taken;
}

void version_release(struct version *version)
{
    buffer_release(&version->bytes);
    version->mode = 0;
}
