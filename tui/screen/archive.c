#include "tui/screen/archive.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"

/* The last of a disk is left to the conversation and to the user's files. */
#define SPARED_SPACE (64 * MIB)

struct place {
    off_t start;
    size_t length;
};

static int open_nameless(const char *directory)
{
    AUTO_FREE char *path = path_join(directory, "scrollback-XXXXXX");
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0 && unlink(path) != 0)
        fd_close(&fd);
    return fd;
}

static bool open_files(struct archive *archive, const char *directory)
{
    if (!directory_make_private(directory, NULL))
        return false;
    archive->records = open_nameless(directory);
    archive->places = open_nameless(directory);
    archive->is_open = true;
    if (archive->records < 0 || archive->places < 0)
        archive_release(archive);
    return archive->is_open;
}

static bool has_room(int fd)
{
    struct statvfs disk;
    return fstatvfs(fd, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize > SPARED_SPACE;
}

static bool write_at(int fd, const void *bytes, size_t length, off_t offset)
{
    return pwrite(fd, bytes, length, offset) == (ssize_t)length;
}

static bool read_at(int fd, void *bytes, size_t length, off_t offset)
{
    return pread(fd, bytes, length, offset) == (ssize_t)length;
}

bool archive_add(struct archive *archive, const char *directory, const struct buffer *record)
{
    if (!archive->is_open && !open_files(archive, directory))
        return false;
    const struct place place = {archive->size, record->length};
    if (!has_room(archive->records) ||
        !write_at(archive->records, record->data, place.length, place.start) ||
        !write_at(archive->places, &place, sizeof(place), (off_t)(archive->count * sizeof(place))))
        return false;
    archive->size += (off_t)place.length;
    archive->count++;
    return true;
}

bool archive_get(const struct archive *archive, size_t index, struct buffer *record)
{
    struct place place;
    if (!read_at(archive->places, &place, sizeof(place), (off_t)(index * sizeof(place))) ||
        !read_at(archive->records, buffer_reserve(record, place.length), place.length, place.start))
        return false;
    buffer_resize(record, place.length);
    return true;
}

void archive_release(struct archive *archive)
{
    if (archive->is_open) {
        fd_close(&archive->records);
        fd_close(&archive->places);
    }
    *archive = (struct archive){0};
}
