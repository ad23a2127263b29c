#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/text.h"

/* Reads are made deep in code that knows nothing of an observer, so no parameter carries it. */
static struct {
    read_observer *callback;
    void *data;
} observation;

void file_observe_reads(read_observer *observer, void *data)
{
    observation.callback = observer;
    observation.data = data;
}

void file_note_read(int directory, const char *name, unsigned kind)
{
    read_observer *observer = observation.callback;
    if (!observer)
        return;
    int saved = errno;
    observation.callback = NULL;
    observer(observation.data, directory, name, kind);
    observation.callback = observer;
    errno = saved;
}

void file_note_failure(void)
{
    if (!file_is_missing(errno) && errno != EACCES && errno != ELOOP)
        file_note_read(AT_FDCWD, "", READ_UNSTABLE);
}

bool file_is_missing(int error_number)
{
    return error_number == ENOENT || error_number == ENOTDIR;
}

static bool examine(int directory, const char *name, unsigned kind, struct stat *status)
{
    file_note_read(directory, name, kind);
    if (fstatat(directory, name, status, kind & READ_TARGET ? 0 : AT_SYMLINK_NOFOLLOW) == 0)
        return true;
    file_note_failure();
    return false;
}

mode_t file_mode(const char *path)
{
    struct stat status;
    return examine(AT_FDCWD, path, READ_ENTRY, &status) ? status.st_mode : 0;
}

bool file_status(int directory, const char *name, struct stat *status)
{
    return examine(directory, name, READ_CONTENT, status);
}

bool file_target_status(const char *path, struct stat *status)
{
    return examine(AT_FDCWD, path, READ_TARGET | READ_CONTENT, status);
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return examine(AT_FDCWD, path, READ_TARGET, &status) && S_ISDIR(status.st_mode);
}

char *file_link_target(int directory, const char *name)
{
    file_note_read(directory, name, READ_ENTRY);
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

static bool cannot_read(const char *name, struct error *error)
{
    file_note_failure();
    return error_system(error, "cannot read %s", name);
}

static bool read_regular(int directory, const char *name, int flags, size_t limit,
                         struct buffer *out, struct error *error)
{
    file_note_read(directory, name, READ_CONTENT | (flags & O_NOFOLLOW ? 0 : READ_TARGET));
    AUTO_CLOSE int fd =
        openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return cannot_read(name, error);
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
            return cannot_read(name, error);
        buffer_resize(out, out->length + (got > 0 ? (size_t)got : 0));
        if (out->length - start > limit)
            return too_large(name, limit, error);
        /* The first read asks for more than the size, so one that gives just that met the end. */
        if (got == status.st_size && out->length - start == (size_t)got)
            return true;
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
