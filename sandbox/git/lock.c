#include "sandbox/git/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/file.h"

enum {
    ATTEMPTS = 100,
    PAUSE_MS = 2,
};

bool git_lock_take(struct git_lock *lock, int directory, const char *file, struct error *error)
{
    AUTO_FREE char *name = xformat("%s.lock", file);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        AUTO_CLOSE int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0) {
            *lock = (struct git_lock){take_text(&name), directory};
            return true;
        }
        if (errno != EEXIST)
            return error_system(error, "cannot make %s", name);
        poll(NULL, 0, PAUSE_MS);
    }
    return error_set(error, "%s exists. If no git is running, remove it", name);
}

bool git_lock_rewrite(const struct git_lock *lock, const char *file, const struct buffer *text,
                      struct error *error)
{
    AUTO_CLOSE int fd =
        openat(lock->directory, file, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_system(error, "cannot write %s", file);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s is not a regular file", file);
    /* Blank lines cover the old end, so that the file is whole after the one write. */
    AUTO(buffer) padded = {0};
    buffer_add(&padded, buffer_text(text), text->length);
    while (padded.length < (size_t)status.st_size)
        buffer_add_char(&padded, '\n');
    /* A full disk must show before any of the old text is overwritten. */
    size_t old_size = (size_t)status.st_size;
    AUTO(buffer) blanks = {0};
    while (old_size + blanks.length < padded.length)
        buffer_add_char(&blanks, '\n');
    return (lseek(fd, 0, SEEK_END) >= 0 && fd_write_all(fd, blanks.data, blanks.length) &&
            lseek(fd, 0, SEEK_SET) == 0 && fd_write_all(fd, padded.data, padded.length) &&
            ftruncate(fd, (off_t)text->length) == 0 && fsync(fd) == 0) ||
           error_system(error, "cannot write %s", file);
}

void git_lock_release(struct git_lock *lock)
{
    int cause = errno;
    if (lock->name)
        unlinkat(lock->directory, lock->name, 0);
    errno = cause;
    free_pointer(&lock->name);
}
