#include "sandbox/copies/pointer_copy.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/text.h"

enum {
    MAX_POINTER_SIZE = 64 << 10,
    POINTER_MODE = 0644,
};

/* The file is written in place, since a boundary may have it mounted. */
bool pointer_copy_sync(const struct copy *copy, struct error *error)
{
    AUTO(buffer) host = {0};
    AUTO(buffer) inside = {0};
    if (!file_read_real(copy->place, MAX_POINTER_SIZE, &host, error))
        return false;
    mode_t mode = file_mode(copy->live);
    if (!mode)
        return file_create_real(copy->live, POINTER_MODE, &host, error);
    if (mode == (S_IFREG | POINTER_MODE) &&
        file_read_at(AT_FDCWD, copy->live, MAX_POINTER_SIZE, &inside, NULL) &&
        text_equal(buffer_text(&host), buffer_text(&inside)))
        return true;
    AUTO_CLOSE int fd =
        chmod(copy->live, POINTER_MODE) == 0 ? open(copy->live, O_WRONLY | O_CLOEXEC) : -1;
    return (fd >= 0 && fd_write_all(fd, host.data, host.length) &&
            ftruncate(fd, (off_t)host.length) == 0) ||
           error_system(error, "cannot write %s", copy->live);
}
