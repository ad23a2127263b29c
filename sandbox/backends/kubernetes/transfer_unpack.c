/*
 * Unpacks an archive from the pod, which may hold anything. So libarchive only parses it, and dgc
 * does the writing.
 */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/kubernetes/transfer.h"

enum {
    /* This allows for headers and padding, with the longest name and link. */
    MAX_OVERHEAD_PER_PATH = 16 << 10
};

struct unpacking {
    struct transfer *transfer;
    struct archive *archive;
    /* What libarchive is reading now. */
    struct buffer block;
    uint64_t received;
    uint64_t written;
    /* For each of the transfer's paths, whether it has arrived. */
    bool *arrived;
};

static void unpacking_release(struct unpacking *unpacking)
{
    archive_read_free(unpacking->archive);
    buffer_release(&unpacking->block);
    free(unpacking->arrived);
}

static la_ssize_t on_read(struct archive *archive, void *data, const void **bytes)
{
    struct unpacking *unpacking = data;
    struct transfer *transfer = unpacking->transfer;
    struct buffer *fresh = &transfer->tar.output[0];
    while (!fresh->length && transfer_step(transfer))
        continue;
    buffer_release(&unpacking->block);
    unpacking->block = *fresh;
    *fresh = (struct buffer){0};
    uint64_t overhead = (uint64_t)(transfer->paths.count + 1) * MAX_OVERHEAD_PER_PATH;
    if (unpacking->received > overhead && unpacking->received - overhead > transfer->limit) {
        archive_set_error(archive, 0, "it is larger than the limit");
        return -1;
    }
    unpacking->received += unpacking->block.length;
    *bytes = unpacking->block.data;
    return (la_ssize_t)unpacking->block.length;
}

static bool unreadable(const struct unpacking *unpacking, struct error *error)
{
    const char *cause = archive_error_string(unpacking->archive);
    AUTO_FREE char *safe = rpc_safe_text(cause, cause ? strlen(cause) : 0);
    return error_set(error, "cannot read the pod's archive: %s", safe);
}

static bool write_file(struct unpacking *unpacking, struct archive_entry *entry, int parent,
                       const char *path, struct error *error)
{
    uint64_t size = (uint64_t)archive_entry_size(entry);
    if (size > unpacking->transfer->limit - unpacking->written)
        return error_set(error, "with %s the files are over the limit of %" PRIu64 " bytes", path,
                         unpacking->transfer->limit);
    unpacking->written += size;
    AUTO_CLOSE int fd =
        openat(parent, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_system(error, "cannot write %s", path);
    const size_t block_size = 64 * KIB;
    AUTO_FREE char *block = xrealloc(NULL, block_size, 1);
    while (size) {
        la_ssize_t got = archive_read_data(unpacking->archive, block,
                                           size < block_size ? (size_t)size : block_size);
        if (got <= 0)
            return unreadable(unpacking, error);
        if (!fd_write_all(fd, block, (size_t)got))
            return error_system(error, "cannot write %s", path);
        size -= (uint64_t)got;
    }
    return fchmod(fd, archive_entry_perm(entry) & 0777) == 0 ||
           error_system(error, "cannot write %s", path);
}

/* The owner keeps every right to the directory, or it could be neither filled nor removed. */
static bool make_directory(int parent, const char *name, mode_t mode)
{
    mkdirat(parent, name, 0700);
    AUTO_CLOSE int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd >= 0 && fchmod(fd, (mode & 0777) | 0700) == 0;
}

static bool write_entry(struct unpacking *unpacking, struct archive_entry *entry, const char *path,
                        struct error *error)
{
    mode_t type = archive_entry_filetype(entry);
    const char *target = archive_entry_symlink(entry);
    if (archive_entry_hardlink(entry) ||
        !(type == AE_IFREG || type == AE_IFDIR || (type == AE_IFLNK && target)))
        return error_set(error, "%s is not a file, a directory or a symbolic link", path);
    AUTO_FREE char *above = path_parent(path);
    AUTO_CLOSE int parent = directory_make_below(unpacking->transfer->root, above, 0755);
    if (parent < 0)
        return error_system(error, "cannot write %s", path);
    if (type == AE_IFREG)
        return write_file(unpacking, entry, parent, path, error);
    return (type == AE_IFDIR ? make_directory(parent, path_name(path), archive_entry_perm(entry))
                             : symlinkat(target, parent, path_name(path)) == 0) ||
           error_system(error, "cannot write %s", path);
}

static int compare_with_path(const void *name, const void *path)
{
    return strcmp(name, *(char *const *)path);
}

static bool take_entry(struct unpacking *unpacking, struct archive_entry *entry,
                       struct error *error)
{
    const struct strings *paths = &unpacking->transfer->paths;
    const char *given = archive_entry_pathname(entry);
    AUTO_FREE char *name =
        given ? xstrndup(given, strlen(given) - text_ends_with(given, "/")) : xstrdup("");
    char **path = bsearch(name, paths->items, paths->count, sizeof(*path), compare_with_path);
    if (!path || unpacking->arrived[path - paths->items]) {
        AUTO_FREE char *safe = rpc_safe_text(name, strlen(name));
        return error_set(error, "the pod sent \"%s\", which was not asked for", safe);
    }
    unpacking->arrived[path - paths->items] = true;
    return write_entry(unpacking, entry, *path, error);
}

static bool take_entries(struct unpacking *unpacking, struct error *error)
{
    struct archive_entry *entry = NULL;
    int outcome = ARCHIVE_FATAL;
    if (archive_read_support_format_tar(unpacking->archive) != ARCHIVE_OK ||
        archive_read_open(unpacking->archive, unpacking, NULL, on_read, NULL) != ARCHIVE_OK)
        return unreadable(unpacking, error);
    while ((outcome = archive_read_next_header(unpacking->archive, &entry)) == ARCHIVE_OK) {
        if (!take_entry(unpacking, entry, error))
            return false;
    }
    return outcome == ARCHIVE_EOF || unreadable(unpacking, error);
}

bool transfer_unpack(struct transfer *transfer, struct error *error)
{
    const struct strings *paths = &transfer->paths;
    AUTO(strings) present = {0};
    if (!directory_list(transfer->root, ".", &present) || present.count)
        return error_set(error, "the directory for them is not empty");
    for (size_t i = 0; i < paths->count; i++)
        execution_feed(&transfer->tar, paths->items[i], strlen(paths->items[i]) + 1);
    execution_feed(&transfer->tar, NULL, 0);
    AUTO(unpacking) unpacking = {transfer, archive_read_new(),
                                 .arrived = xcalloc(paths->count, sizeof(bool))};
    return take_entries(&unpacking, error);
}
