#include "base/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"

enum {
    MAX_REMOVAL_DEPTH = 32
};

/* `kind` says what the caller goes by. */
static bool list(int root, const char *name, unsigned kind, struct strings *names,
                 struct strings *others)
{
    file_note_read(root, name, kind);
    int fd = openat(root, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *stream = fd < 0 ? NULL : fdopendir(fd);
    if (!stream) {
        file_note_failure();
        fd_close(&fd);
        return false;
    }
    const struct dirent *entry = NULL;
    while ((entry = readdir(stream))) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
            continue;
        strings_add(names, entry->d_name);
        if (others && entry->d_type != DT_REG)
            strings_add(others, entry->d_name);
    }
    closedir(stream);
    strings_sort(names);
    if (others)
        strings_sort(others);
    return true;
}

bool directory_list(int root, const char *name, struct strings *names)
{
    return list(root, name, READ_CONTENT, names, NULL);
}

bool directory_list_kinds(int root, const char *name, struct strings *names, struct strings *others)
{
    return list(root, name, READ_CONTENT, names, others);
}

/* A directory with two links holds no other, on a file system that gave its parent more. */
static bool is_leaf(int root, const char *name)
{
    AUTO_FREE char *parent = path_join(name, "..");
    struct stat own;
    struct stat above;
    file_note_read(root, name, READ_SUBDIRECTORIES);
    return fstatat(root, name, &own, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(own.st_mode) &&
           own.st_nlink == 2 && fstatat(root, parent, &above, 0) == 0 && above.st_nlink > 2 &&
           above.st_dev == own.st_dev;
}

bool directory_list_folders(int root, const char *name, struct strings *folders)
{
    AUTO(strings) names = {0};
    return is_leaf(root, name) || list(root, name, READ_SUBDIRECTORIES, &names, folders);
}

bool directory_make_private(const char *path, struct error *error)
{
    if (file_is_directory(path))
        return true;
    AUTO_FREE char *parent = path_parent(path);
    if (*parent && !text_equal(parent, path) && !directory_make_private(parent, error))
        return false;
    if (mkdir(path, 0700) == 0 || (errno == EEXIST && file_is_directory(path)))
        return true;
    return error_system(error, "cannot make the directory %s", path);
}

/* Deeper levels move up into `top` for a later round, which bounds descriptors and stack. */
static bool remove_entry(int top, int parent, const char *name, int depth)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT;
    if (!S_ISDIR(status.st_mode))
        return unlinkat(parent, name, 0) == 0;
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0)
        return true;
    if ((status.st_mode & 0700) != 0700 && fchmodat(parent, name, 0700, 0) != 0)
        return false;
    if (depth == MAX_REMOVAL_DEPTH) {
        AUTO_FREE char *lifted = random_hex(8);
        return renameat(parent, name, top, lifted) == 0;
    }
    AUTO_CLOSE int fd = os_open_handle(parent, name, O_DIRECTORY);
    do {
        AUTO(strings) names = {0};
        if (fd < 0 || !directory_list(fd, ".", &names) || !names.count)
            return false;
        for (size_t i = 0; i < names.count; i++) {
            if (!remove_entry(depth ? top : fd, fd, names.items[i], depth + 1))
                return false;
        }
    } while (unlinkat(parent, name, AT_REMOVEDIR) != 0);
    return true;
}

bool directory_remove_tree(int root, const char *name)
{
    return remove_entry(-1, root, name, 0);
}

int directory_lock(int parent, const char *name)
{
    AUTO_CLOSE int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 ? take_fd(&fd) : -1;
}

/* Between its making and its locking, another process may take the directory for a leftover. */
int directory_claim(int parent, const char *prefix, char **name)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        AUTO_FREE char *suffix = random_hex(4);
        AUTO_FREE char *candidate = xformat("%s%s", prefix, suffix);
        if (mkdirat(parent, candidate, 0700) != 0)
            continue;
        AUTO_CLOSE int lock = directory_lock(parent, candidate);
        if (lock >= 0 && faccessat(parent, candidate, F_OK, 0) == 0) {
            *name = take_text(&candidate);
            return take_fd(&lock);
        }
        int cause = errno;
        unlinkat(parent, candidate, AT_REMOVEDIR);
        errno = cause;
    }
    return -1;
}

int directory_await_lock(const char *path, struct error *error)
{
    if (!directory_make_private(path, error))
        return -1;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        return take_fd(&fd);
    error_system(error, "cannot lock %s", path);
    return -1;
}
