#include "worktree/version.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file_replace.h"
#include "base/os.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"

/* An earlier dgc gave every temporary file this name. */
#define OLD_TEMPORARY ".dgc-applying.tmp"

/*
 * The name follows from the path, so that a recovery can find the file. Writers hold the project's
 * lock. The caller frees it.
 */
static char *temporary_name(const char *path)
{
    AUTO_FREE char *digest = sha256_hex(path_name(path), strlen(path_name(path)));
    return xformat(".dgc-applying-%.16s.tmp", digest);
}

static bool is_unreachable(int error_number)
{
    return file_is_missing(error_number) || error_number == ELOOP;
}

mode_t version_mode(mode_t mode)
{
    return S_ISLNK(mode) ? S_IFLNK : S_IFREG | (mode & ACCESSPERMS);
}

static bool open_large(struct version *version, int directory, const char *path,
                       struct error *error)
{
    AUTO_CLOSE int fd = openat(directory, path_name(path),
                               O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_system(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is not a regular file", path);
    if ((size_t)status.st_size > MAX_VERSION)
        return error_set(error, "%s is larger than the limit of %zu MiB", path, MAX_VERSION / MIB);
    version->large = extent_open(fd, &status, 0, (size_t)status.st_size);
    return version->large || error_system(error, "cannot read %s", path);
}

bool version_open(struct version *version, int root, const char *path, struct error *error)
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
    if ((size_t)status.st_size > MAX_HELD)
        return open_large(version, directory, path, error);
    return file_read_at(directory, path_name(path), MAX_VERSION, &version->bytes, error);
}

static bool fail_to_read(const char *path, struct error *error)
{
    return errno == ESTALE ? error_set(error, "%s changed while it was read. Try again", path)
                           : error_system(error, "cannot read %s", path);
}

bool version_load(struct version *version, const char *path, struct error *error)
{
    if (version->large &&
        !extent_read(version->large, 0, extent_length(version->large), &version->bytes)) {
        buffer_release(&version->bytes);
        return fail_to_read(path, error);
    }
    extent_drop(version->large);
    version->large = NULL;
    return true;
}

bool version_read(struct version *version, int root, const char *path, struct error *error)
{
    return version_open(version, root, path, error) && version_load(version, path, error);
}

size_t version_length(const struct version *version)
{
    return version->large ? extent_length(version->large) : version->bytes.length;
}

static size_t part_length(const struct version *version, size_t start)
{
    size_t rest = version_length(version) - start;
    return rest < EXTENT_PART ? rest : EXTENT_PART;
}

/* Returns the part from `start` on, borrowed from the version or `scratch`, or NULL with errno. */
static const char *read_part(const struct version *version, size_t start, struct buffer *scratch)
{
    if (!version->large)
        return version->bytes.data + start;
    if (scratch->length)
        buffer_resize(scratch, 0);
    bool read = extent_read(version->large, start, part_length(version, start), scratch);
    return read ? scratch->data : NULL;
}

bool version_copy_to(const struct version *version, int fd, const char *path, struct error *error)
{
    AUTO(buffer) scratch = {0};
    for (size_t start = 0; start < version_length(version); start += EXTENT_PART) {
        const char *part = read_part(version, start, &scratch);
        if (!part)
            return fail_to_read(path, error);
        if (!fd_write_all(fd, part, part_length(version, start)))
            return error_system(error, "cannot write %s", path);
    }
    return true;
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

/* An attribute that cannot be kept is no reason to withhold the content. */
static void keep_attributes(int directory, const char *name, int fd)
{
    AUTO_CLOSE int old =
        openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    if (old >= 0)
        os_copy_attributes(old, fd);
}

static bool write_temporary(const struct version *version, int directory, const char *path,
                            bool sync, struct error *error)
{
    AUTO_FREE char *temporary = temporary_name(path);
    unlinkat(directory, temporary, 0);
    if (S_ISLNK(version->mode))
        return symlinkat(buffer_text(&version->bytes), directory, temporary) == 0 ||
               error_system(error, "cannot write %s", path);
    AUTO_CLOSE int fd = openat(directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_system(error, "cannot write %s", path);
    struct stat previous;
    bool replaces = fstatat(directory, path_name(path), &previous, AT_SYMLINK_NOFOLLOW) == 0;
    if (replaces && S_ISREG(previous.st_mode))
        keep_attributes(directory, path_name(path), fd);
    const struct file_attributes attributes = {.mode = version->mode & ACCESSPERMS,
                                               .previous = replaces ? &previous : NULL,
                                               .skips_sync = !sync};
    return version_copy_to(version, fd, path, error) &&
           (file_fill(fd, &(struct buffer){0}, &attributes) ||
            error_system(error, "cannot write %s", path));
}

bool version_stage(const struct version *version, int root, const char *path, bool sync,
                   struct error *error)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = directory_make_below(root, parent, 0777);
    if (directory < 0 && is_unreachable(errno))
        return error_set(error, "cannot write %s: there is a link or a file on the way to it",
                         path);
    if (directory < 0)
        return error_system(error, "cannot write %s", path);
    return write_temporary(version, directory, path, sync, error);
}

bool version_stage_link(int root, const char *staged, const char *path)
{
    AUTO_FREE char *from = temporary_name(staged);
    AUTO_FREE char *to = temporary_name(path);
    AUTO_CLOSE int source = directory_open_parent(root, staged);
    AUTO_CLOSE int directory = directory_open_parent(root, path);
    return linkat(source, from, directory, to, 0) == 0;
}

bool version_sync_staged(int root, const char *path, dev_t *synced, struct error *error)
{
    AUTO_CLOSE int handle = directory_open_parent(root, path);
    struct stat status;
    if (handle < 0 || fstat(handle, &status) != 0)
        return error_system(error, "cannot write %s", path);
    if (status.st_dev == *synced)
        return true;
    *synced = status.st_dev;
    AUTO_CLOSE int directory = openat(handle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (directory >= 0 && os_sync_file_system(directory)) ||
           error_system(error, "cannot write %s", path);
}

bool version_place(int root, const char *path, struct error *error)
{
    AUTO_FREE char *temporary = temporary_name(path);
    AUTO_CLOSE int directory = directory_open_parent(root, path);
    if (directory < 0)
        return error_system(error, "cannot write %s", path);
    /* Only an empty directory gives way. */
    unlinkat(directory, path_name(path), AT_REMOVEDIR);
    return renameat(directory, temporary, directory, path_name(path)) == 0 ||
           error_system(error, "cannot write %s", path);
}

bool version_write(const struct version *version, int root, const char *path, const char *in_use,
                   struct error *error)
{
    if (!version->mode)
        return remove_path(root, path, in_use, error);
    if (version_stage(version, root, path, true, error) && version_place(root, path, error))
        return true;
    version_clean_up(root, path);
    return false;
}

void version_clean_up(int root, const char *path)
{
    AUTO_FREE char *temporary = temporary_name(path);
    AUTO_CLOSE int directory = directory_open_parent(root, path);
    unlinkat(directory, temporary, 0);
    unlinkat(directory, OLD_TEMPORARY, 0);
}

bool version_same_content(const struct version *left, const struct version *right)
{
    if ((left->mode & S_IFMT) != (right->mode & S_IFMT) ||
        version_length(left) != version_length(right))
        return false;
    AUTO(buffer) left_scratch = {0};
    AUTO(buffer) right_scratch = {0};
    for (size_t start = 0; start < version_length(left); start += EXTENT_PART) {
        const char *one = read_part(left, start, &left_scratch);
        const char *other = read_part(right, start, &right_scratch);
        if (!one || !other || memcmp(one, other, part_length(left, start)) != 0)
            return false;
    }
    return true;
}

bool version_equal(const struct version *left, const struct version *right)
{
    return left->mode == right->mode && version_same_content(left, right);
}

bool version_is_at(const struct version *version, int root, const char *path)
{
    AUTO(version) now = {0};
    return version_open(&now, root, path, NULL) && version_equal(&now, version);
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
    extent_drop(version->large);
    *version = (struct version){0};
}
