#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/random.h"
#include "base/route.h"
#include "base/text.h"

bool file_is_missing(int error_number)
{
    return error_number == ENOENT || error_number == ENOTDIR;
}

mode_t file_mode(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode : 0;
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *file_link_target(int directory, const char *name)
{
    for (size_t size = 256;; size *= 2) {
        AUTO_FREE char *target = xcalloc(size, 1);
        ssize_t length = readlinkat(directory, name, target, size);
        if (length < 0)
            return NULL;
        if ((size_t)length < size)
            return take_text(&target);
    }
}

static bool too_large(const char *name, size_t limit, struct error *error)
{
    errno = EFBIG;
    if (limit >= MIB)
        return error_set(error, "%s is larger than the limit of %zu MiB", name, limit / MIB);
    return error_set(error, "%s is larger than the limit of %zu bytes", name, limit);
}

static bool read_regular(int directory, const char *name, int flags, size_t limit,
                         struct buffer *out, struct error *error)
{
    AUTO_CLOSE int fd =
        openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_system(error, "cannot read %s", name);
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return error_set(error, "%s is %s", name,
                         errno == EISDIR ? "a directory" : "not a regular file");
    }
    if ((size_t)status.st_size > limit)
        return too_large(name, limit, error);
    size_t start = out->length;
    for (size_t step = (size_t)status.st_size + 4 * KIB;; step = 4 * KIB) {
        ssize_t got = read(fd, buffer_reserve(out, step), step);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return error_system(error, "cannot read %s", name);
        buffer_resize(out, out->length + (got > 0 ? (size_t)got : 0));
        if (out->length - start > limit)
            return too_large(name, limit, error);
    }
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    return read_regular(AT_FDCWD, path, 0, limit, out, error);
}

bool file_read_at(int directory, const char *name, size_t limit, struct buffer *out,
                  struct error *error)
{
    return read_regular(directory, name, O_NOFOLLOW, limit, out, error);
}

char *file_read_trimmed(const char *path)
{
    AUTO(buffer) content = {0};
    return file_read(path, 64 * KIB, &content, NULL) ? text_trimmed(buffer_text(&content)) : NULL;
}

bool fd_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool fd_read_all(int fd, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t got = read(fd, (char *)bytes + done, length - done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool file_fill(int fd, const struct buffer *content, const struct file_attributes *attributes)
{
    const struct stat *previous = attributes->previous;
    mode_t mode = attributes->mode;
    /* Set-id bits must not pass to another owner than the file had. */
    if (previous && fchown(fd, previous->st_uid, previous->st_gid) != 0)
        mode &= (mode_t) ~(S_ISUID | S_ISGID);
    if (!fd_write_all(fd, content->data, content->length))
        return false;
    return (attributes->use_umask || fchmod(fd, mode) == 0) && fsync(fd) == 0;
}

static bool write_and_rename(int directory, const char *name, const struct buffer *content,
                             const struct file_attributes *attributes, struct error *error)
{
    AUTO_FREE char *suffix = random_hex(6);
    AUTO_FREE char *temporary = xformat(".dgc-%s.tmp", suffix);
    mode_t first_mode = attributes->use_umask ? attributes->mode : 0600;
    AUTO_CLOSE int fd =
        openat(directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, first_mode);
    if (fd < 0)
        return error_system(error, "cannot write %s", name);
    if (file_fill(fd, content, attributes) && renameat(directory, temporary, directory, name) == 0)
        return true;
    error_system(error, "cannot write %s", name);
    unlinkat(directory, temporary, 0);
    return false;
}

bool file_replace_at(int directory, const char *name, const struct buffer *content,
                     const struct file_attributes *attributes, struct error *error)
{
    /* An interrupt must not leave the temporary file behind. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool replaced = write_and_rename(directory, name, content, attributes, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

bool file_replace_private(const char *path, const struct buffer *content, struct error *error)
{
    AUTO(route) route = {0};
    if (!route_find(&route, path, error))
        return false;
    AUTO_FREE char *parent = path_parent(route.real);
    AUTO_CLOSE int directory = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return error_system(error, "cannot open %s", parent);
    struct stat previous;
    struct file_attributes attributes = {.mode = 0600};
    if (stat(route.real, &previous) == 0)
        attributes.previous = &previous;
    return file_replace_at(directory, path_name(route.real), content, &attributes, error) ||
           error_wrap(error, "in %s", parent);
}

bool file_read_real(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = directory_open_real(parent);
    if (directory < 0)
        return error_system(error, "cannot read %s", path);
    return file_read_at(directory, path_name(path), limit, out, error);
}

bool file_create_real(const char *path, mode_t mode, const struct buffer *content,
                      struct error *error)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int root = directory_open_real("/");
    AUTO_CLOSE int directory = directory_make_below(root, parent, 0700);
    AUTO_CLOSE int fd = directory < 0 ? -1
                                      : openat(directory, path_name(path),
                                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return (fd >= 0 && fd_write_all(fd, content->data, content->length)) ||
           error_system(error, "cannot write %s", path);
}

bool file_create_lines(const char *directory, const char *name, mode_t mode, const char *text,
                       struct error *error)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO(buffer) content = {0};
    buffer_add_text(&content, text);
    buffer_end_line(&content);
    return file_create_real(path, mode, &content, error);
}
