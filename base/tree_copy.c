#include "base/tree_copy.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/stamp.h"

#define MAX_BYTES (64 * MIB)

enum {
    MAX_ENTRIES = 5000,
    MAX_DEPTH = 32,
};

struct copying {
    size_t entries;
    size_t bytes;
    int depth;
    struct error *error;
};

static bool update_entries(struct copying *copying, int from, const struct strings *names, int to);

static bool copy_file(int from, const char *name, mode_t mode, int to)
{
    AUTO(buffer) bytes = {0};
    if (!file_read_at(from, name, MAX_BYTES, &bytes, NULL))
        return false;
    AUTO_CLOSE int fd =
        openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (mode & S_IXUSR) | S_IRUSR);
    return fd >= 0 && fd_write_all(fd, bytes.data, bytes.length);
}

static bool copy_link(int from, const char *name, int to)
{
    AUTO_FREE char *target = file_link_target(from, name);
    return target && symlinkat(target, to, name) == 0;
}

static bool update_folder(struct copying *copying, int from, const char *name, int to)
{
    AUTO(strings) names = {0};
    AUTO_CLOSE int source = directory_open_below(from, name);
    AUTO_CLOSE int copy = directory_make_below(to, name, 0700);
    if (source < 0 || copy < 0 || !directory_list(source, ".", &names))
        return error_system(copying->error, "cannot copy %s", name);
    strings_remove_equal(&names, ".git");
    copying->depth++;
    bool is_done = update_entries(copying, source, &names, copy);
    copying->depth--;
    return is_done;
}

static bool update_entry(struct copying *copying, int from, const char *name, int to)
{
    struct stat source;
    struct stat copy;
    if (!file_status(from, name, &source))
        return error_system(copying->error, "cannot copy %s", name);
    copying->bytes += S_ISREG(source.st_mode) ? (size_t)source.st_size : 0;
    if (++copying->entries > MAX_ENTRIES || copying->bytes > MAX_BYTES ||
        copying->depth > MAX_DEPTH)
        return error_set(copying->error, "it is over the limit of %d files, %zu MiB or %d levels",
                         MAX_ENTRIES, MAX_BYTES / MIB, MAX_DEPTH);
    bool exists = file_status(to, name, &copy);
    bool is_current = exists && (copy.st_mode & S_IFMT) == (source.st_mode & S_IFMT) &&
                      (S_ISDIR(source.st_mode) || (copy.st_size == source.st_size &&
                                                   stamp_is_after(&copy, os_changed(&source))));
    if (exists && !is_current && !directory_remove_tree(to, name))
        return error_system(copying->error, "cannot replace the copy of %s", name);
    if (S_ISDIR(source.st_mode))
        return update_folder(copying, from, name, to);
    if (is_current || !(S_ISREG(source.st_mode) || S_ISLNK(source.st_mode)))
        return true;
    bool is_done = S_ISLNK(source.st_mode) ? copy_link(from, name, to)
                                           : copy_file(from, name, source.st_mode, to);
    return is_done || error_system(copying->error, "cannot copy %s", name);
}

static bool update_entries(struct copying *copying, int from, const struct strings *names, int to)
{
    AUTO(strings) present = {0};
    directory_list(to, ".", &present);
    bool is_alike = strings_equal(&present, names);
    for (size_t i = 0; !is_alike && i < present.count; i++) {
        const char *name = present.items[i];
        if ((copying->depth || *name != '.') && !strings_contain(names, name))
            directory_remove_tree(to, name);
    }
    for (size_t i = 0; i < names->count; i++) {
        if (!update_entry(copying, from, names->items[i], to))
            return false;
    }
    return true;
}

bool tree_copy_update(const char *source, const struct strings *names, const char *copy,
                      struct error *error)
{
    if (!directory_make_private(copy, error))
        return false;
    AUTO_CLOSE int from = directory_open_real(source);
    AUTO_CLOSE int to = directory_open_real(copy);
    if (from < 0 || to < 0)
        return error_system(error, "cannot open %s", from < 0 ? source : copy);
    return update_entries(&(struct copying){.error = error}, from, names, to);
}
