#include "base/file_update.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/loop.h"
#include "base/os.h"
#include "base/path.h"

#define READ_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

enum {
    LOCK_WAIT_MS = 10000,
    LOCK_RETRY_MS = 2,
};

/* One name of the file, and the entry beside it that holds the new content until the two swap. */
struct slot {
    int directory;
    const char *name;
    /* The release removes this entry. It is NULL when there is nothing to remove. */
    char *temporary;
};

/* The first slot is that of the path itself. */
struct updater {
    struct file_update *update;
    struct slot *slots;
    size_t count;
    struct stat old;
    struct stat new;
    /* The new file, whose lock is held until no temporary name of it is left. */
    int fd;
};

static void updater_release(struct updater *updater)
{
    for (size_t i = 0; i < updater->count; i++) {
        struct slot *slot = &updater->slots[i];
        if (slot->temporary)
            unlinkat(slot->directory, slot->temporary, 0);
        free(slot->temporary);
        fd_close(&slot->directory);
    }
    free(updater->slots);
    fd_close(&updater->fd);
}

static int open_parent(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    return directory_open_real(parent);
}

static bool is_name_of(int directory, const char *name, const struct stat *file)
{
    struct stat status;
    return file_status(directory, name, &status) && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

bool file_update_lock(const char *path, int *lock, struct error *error)
{
    AUTO_CLOSE int directory = open_parent(path);
    for (int64_t end = clock_ms() + LOCK_WAIT_MS; clock_ms() < end; poll(NULL, 0, LOCK_RETRY_MS)) {
        struct stat status;
        if (!file_status(directory, path_name(path), &status) || !S_ISREG(status.st_mode))
            return true;
        AUTO_CLOSE int fd = openat(directory, path_name(path), READ_FLAGS);
        if (fd < 0 || fstat(fd, &status) != 0)
            return true;
        /* Where the file system has no locks, the comparison at the swap is the only guard. */
        bool is_taken = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        /* The last holder may have replaced the file since it was opened. */
        if (!is_taken && is_name_of(directory, path_name(path), &status)) {
            *lock = take_fd(&fd);
            return true;
        }
    }
    return error_set(error, "another program has locked it; try again when that has ended");
}

static bool report_change(struct error *error)
{
    return error_set(error, "another program saved it just now, and that stays; read it again");
}

static bool is_as_expected(const struct updater *updater, int directory, const char *name)
{
    const struct buffer *expected = updater->update->expected;
    AUTO(buffer) found = {0};
    return is_name_of(directory, name, &updater->old) &&
           file_read_at(directory, name, expected->length, &found, NULL) &&
           buffer_equal(&found, expected);
}

static bool move_to_new(int directory, const char *from, const char *to)
{
    struct stat status;
    if (os_rename_to_new(directory, from, to))
        return true;
    if (errno != ENOSYS)
        return false;
    if (!file_status(directory, to, &status))
        return renameat(directory, from, directory, to) == 0;
    errno = EEXIST;
    return false;
}

/* Two saves came within an instant. The one that has lost its name is still not removed. */
static bool keep_temporary(struct slot *slot, struct error *error)
{
    AUTO_FREE char *kept = take_text(&slot->temporary);
    return error_set(error, "another program saved it just now; one version is beside it, as %s",
                     kept);
}

/* An editor takes no lock, so only what the swap has displaced shows that no save was lost. */
static bool swap(const struct updater *updater, struct slot *slot, struct error *error)
{
    int directory = slot->directory;
    if (!is_as_expected(updater, directory, slot->name))
        return report_change(error);
    if (!os_exchange(directory, slot->temporary, slot->name)) {
        if (errno == ENOSYS && renameat(directory, slot->temporary, directory, slot->name) == 0)
            return true;
        return errno == ENOENT ? report_change(error) : error_system(error, "cannot replace it");
    }
    if (is_as_expected(updater, directory, slot->temporary))
        return true;
    if (!os_exchange(directory, slot->temporary, slot->name) ||
        !is_name_of(directory, slot->temporary, &updater->new))
        return keep_temporary(slot, error);
    return report_change(error);
}

static bool remove_file(const struct updater *updater, struct error *error)
{
    struct slot *slot = updater->slots;
    if (renameat(slot->directory, slot->name, slot->directory, slot->temporary) != 0)
        return error_system(error, "cannot remove it");
    if (is_as_expected(updater, slot->directory, slot->temporary))
        return true;
    if (!move_to_new(slot->directory, slot->temporary, slot->name))
        return keep_temporary(slot, error);
    return report_change(error);
}

static bool create_file(const struct updater *updater, struct error *error)
{
    const struct slot *slot = updater->slots;
    AUTO_CLOSE int fd =
        openat(slot->directory, slot->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0 &&
        file_fill(fd, updater->update->content, &(struct file_attributes){.use_umask = true}) &&
        move_to_new(slot->directory, slot->temporary, slot->name))
        return true;
    return errno == EEXIST ? report_change(error) : error_system(error, "cannot write it");
}

/* Owner and ACL come before the content, so that nobody can open it who could not before. */
static bool fill_like_old(struct updater *updater, int old, struct error *error)
{
    int fd = updater->fd;
    const struct file_attributes attributes = {updater->old.st_mode & 07777,
                                               .previous = &updater->old};
    file_take_owner(fd, &updater->old);
    if (!os_copy_attributes(old, fd))
        return error_system(error, "cannot keep its extended attributes");
    if (!file_fill(fd, updater->update->content, &attributes) || fstat(fd, &updater->new) != 0)
        return error_system(error, "cannot write it");
    updater->update->lost_owner =
        updater->new.st_uid != updater->old.st_uid || updater->new.st_gid != updater->old.st_gid;
    return true;
}

static struct slot *add_slot(struct updater *updater, int directory, const char *path)
{
    updater->slots = array_grow(updater->slots, updater->count, sizeof(*updater->slots));
    updater->slots[updater->count] =
        (struct slot){directory, path_name(path), file_temporary_name()};
    return &updater->slots[updater->count++];
}

/* Every name is prepared before any is swapped, so that a failure here changes nothing. */
static bool link_twins(struct updater *updater, struct error *error)
{
    const struct strings *twins = updater->update->twins;
    for (size_t i = 0; twins && i < twins->count; i++) {
        const struct slot *twin = add_slot(updater, open_parent(twins->items[i]), twins->items[i]);
        const struct slot *first = updater->slots;
        if (linkat(first->directory, first->temporary, twin->directory, twin->temporary, 0) != 0)
            return error_system(error, "cannot keep its hard link %s", twins->items[i]);
    }
    return true;
}

static bool replace_file(struct updater *updater, int old, struct error *error)
{
    /* Replacing needs only the directory's permission, but a read-only file means "no". */
    if (faccessat(updater->slots->directory, updater->slots->name, W_OK, 0) != 0)
        return error_system(error, "cannot write it");
    updater->fd = openat(updater->slots->directory, updater->slots->temporary,
                         O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (updater->fd < 0)
        return error_system(error, "cannot write it");
    /* The next editor must wait until all names have the new file, and it is sure to stay. */
    flock(updater->fd, LOCK_EX | LOCK_NB);
    if (!fill_like_old(updater, old, error) || !link_twins(updater, error) ||
        !swap(updater, updater->slots, error))
        return false;
    size_t changed = 1;
    for (size_t i = 1; i < updater->count; i++)
        changed += swap(updater, &updater->slots[i], NULL);
    updater->update->names_left =
        updater->old.st_nlink > changed ? updater->old.st_nlink - changed : 0;
    return true;
}

static bool apply(const char *path, struct file_update *update, struct error *error)
{
    AUTO(updater) updater = {.update = update, .fd = -1};
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int root = directory_open_real("/");
    int directory = update->expected ? directory_open_below(root, parent)
                                     : directory_make_below(root, parent, 0777);
    if (directory < 0)
        return error_system(error, "cannot open its directory");
    add_slot(&updater, directory, path);
    if (!update->expected)
        return create_file(&updater, error);
    AUTO_CLOSE int old = openat(directory, path_name(path), READ_FLAGS);
    if (old < 0 || fstat(old, &updater.old) != 0 || !S_ISREG(updater.old.st_mode))
        return report_change(error);
    return update->content ? replace_file(&updater, old, error) : remove_file(&updater, error);
}

bool file_update_apply(const char *path, struct file_update *update, struct error *error)
{
    /* An interrupt must not leave a temporary file behind, or only some of the names changed. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool applied = apply(path, update, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return applied;
}
