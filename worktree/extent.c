#include "worktree/extent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/os.h"

struct extent {
    int fd;
    struct stat status;
    off_t offset;
    size_t length;
    size_t references;
};

struct extent *extent_open(int fd, const struct stat *status, off_t offset, size_t length)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return NULL;
    struct extent *extent = xcalloc(1, sizeof(*extent));
    *extent = (struct extent){copy, *status, offset, length, .references = 1};
    return extent;
}

struct extent *extent_share(struct extent *extent)
{
    if (extent)
        extent->references++;
    return extent;
}

void extent_drop(struct extent *extent)
{
    if (!extent || --extent->references)
        return;
    fd_close(&extent->fd);
    free(extent);
}

size_t extent_length(const struct extent *extent)
{
    return extent->length;
}

static bool is_same_time(struct timespec left, struct timespec right)
{
    return left.tv_sec == right.tv_sec && left.tv_nsec == right.tv_nsec;
}

/* Losing its name also sets a file's change time, and a replaced file must stay readable. */
static bool is_unchanged(const struct extent *extent)
{
    const struct stat *then = &extent->status;
    struct stat now;
    return fstat(extent->fd, &now) == 0 && now.st_size == then->st_size &&
           is_same_time(os_modified(&now), os_modified(then)) &&
           (now.st_nlink < then->st_nlink || is_same_time(os_changed(&now), os_changed(then)));
}

bool extent_read(const struct extent *extent, size_t start, size_t length, struct buffer *out)
{
    size_t done = 0;
    while (done < length) {
        ssize_t got = pread(extent->fd, buffer_reserve(out, length - done), length - done,
                            extent->offset + (off_t)(start + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return false;
        if (got == 0)
            break;
        buffer_resize(out, out->length + (size_t)got);
        done += (size_t)got;
    }
    if (done == length && is_unchanged(extent))
        return true;
    errno = ESTALE;
    return false;
}
