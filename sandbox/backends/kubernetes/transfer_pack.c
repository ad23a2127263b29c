/* Packs files of the host into an archive for tar in the pod. */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "sandbox/backends/kubernetes/transfer.h"

static la_ssize_t on_block(struct archive *archive, void *data, const void *bytes, size_t length)
{
    struct transfer *transfer = data;
    (void)archive;
    if (length)
        execution_feed(&transfer->tar, bytes, length);
    while (transfer->tar.input.length >= MIB) {
        if (!transfer_step(transfer))
            return -1;
        buffer_release(&transfer->tar.output[0]);
    }
    return (la_ssize_t)length;
}

static bool add_header(struct archive *archive, const char *path, const struct stat *status,
                       const char *target, struct error *error)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_copy_pathname(entry, path);
    archive_entry_set_mode(entry, status->st_mode & (S_IFMT | 0777));
    archive_entry_set_size(entry, S_ISREG(status->st_mode) ? status->st_size : 0);
    archive_entry_set_mtime(entry, status->st_mtime, 0);
    if (target)
        archive_entry_copy_symlink(entry, target);
    bool added = archive_write_header(archive, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return added || error_set(error, "cannot pack %s", path);
}

static bool add_file(struct archive *archive, int parent, const char *path, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int fd =
        openat(parent, path_name(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_system(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s changed while it was read", path);
    if (!add_header(archive, path, &status, NULL, error))
        return false;
    const size_t size = 64 * KIB;
    AUTO_FREE char *block = xrealloc(NULL, size, 1);
    for (size_t left = (size_t)status.st_size; left;) {
        size_t length = left < size ? left : size;
        if (!fd_read_all(fd, block, length))
            return error_set(error, "%s changed while it was read", path);
        if (archive_write_data(archive, block, length) < 0)
            return error_set(error, "cannot pack %s", path);
        left -= length;
    }
    return true;
}

static bool add_path(struct archive *archive, int root, const char *path, struct error *error)
{
    struct stat status;
    AUTO_CLOSE int parent = directory_open_parent(root, path);
    if (parent < 0 || fstatat(parent, path_name(path), &status, AT_SYMLINK_NOFOLLOW) != 0)
        return error_system(error, "cannot read %s", path);
    if (S_ISREG(status.st_mode))
        return add_file(archive, parent, path, error);
    if (S_ISDIR(status.st_mode))
        return add_header(archive, path, &status, NULL, error);
    if (!S_ISLNK(status.st_mode))
        return error_set(error, "%s is not a file, a directory or a link", path);
    AUTO_FREE char *target = file_link_target(parent, path_name(path));
    return target ? add_header(archive, path, &status, target, error)
                  : error_system(error, "cannot read %s", path);
}

bool transfer_pack(struct transfer *transfer, struct error *error)
{
    struct archive *archive = archive_write_new();
    /* This format takes names of any length as plain bytes. */
    bool packed = (archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                   archive_write_open(archive, transfer, NULL, on_block, NULL) == ARCHIVE_OK) ||
                  error_set(error, "libarchive could not start");
    for (size_t i = 0; packed && i < transfer->paths.count; i++)
        packed = add_path(archive, transfer->root, transfer->paths.items[i], error);
    if (packed && archive_write_close(archive) != ARCHIVE_OK)
        packed = error_set(error, "cannot finish the archive");
    /* Without this, freeing the archive would pad a file that was cut short, and send it. */
    if (!packed)
        archive_write_fail(archive);
    archive_write_free(archive);
    execution_feed(&transfer->tar, NULL, 0);
    return packed;
}
