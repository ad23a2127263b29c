#include "base/file_replace.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/random.h"
#include "base/route.h"

bool file_take_owner(int fd, const struct stat *previous)
{
    /* A user may keep a group that they share with the owner, though not the owner. */
    return fchown(fd, (uid_t)-1, previous->st_gid) == 0 &&
           fchown(fd, previous->st_uid, (gid_t)-1) == 0;
}

char *file_temporary_name(void)
{
    AUTO_FREE char *suffix = random_hex(6);
    return xformat(".dgc-%s.tmp", suffix);
}

bool file_fill(int fd, const struct buffer *content, const struct file_attributes *attributes)
{
    const struct stat *previous = attributes->previous;
    mode_t mode = attributes->mode;
    /* Set-id bits must not pass to another owner than the file had. */
    if (previous && !file_take_owner(fd, previous))
        mode &= (mode_t) ~(S_ISUID | S_ISGID);
    if (!fd_write_all(fd, content->data, content->length))
        return false;
    return (attributes->use_umask || fchmod(fd, mode) == 0) &&
           (attributes->skips_sync || fsync(fd) == 0);
}

static bool write_and_rename(int directory, const char *name, const struct buffer *content,
                             const struct file_attributes *attributes, struct error *error)
{
    AUTO_FREE char *temporary = file_temporary_name();
    mode_t first_mode = attributes->use_umask ? attributes->mode : 0600;
    AUTO_CLOSE int fd =
        openat(directory, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, first_mode);
    if (fd < 0)
        return error_system(error, "cannot write %s", name);
    if (file_fill(fd, content, attributes) && renameat(directory, temporary, directory, name) == 0)
        return true;
    error_system(error, "cannot write %s", name);
    unlinkat(directory, temporary, 0);
    return false;
}

bool file_replace_at(int directory, const char *name, const struct buffer *content,
                     const struct file_attributes *attributes, struct error *error)
{
    /* An interrupt must not leave the temporary file behind. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool replaced = write_and_rename(directory, name, content, attributes, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

bool file_replace_private(const char *path, const struct buffer *content, struct error *error)
{
    AUTO(route) route = {0};
    if (!route_find(&route, path, error))
        return false;
    AUTO_FREE char *parent = path_parent(route.real);
    AUTO_CLOSE int directory = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return error_system(error, "cannot open %s", parent);
    struct stat previous;
    struct file_attributes attributes = {.mode = 0600};
    if (stat(route.real, &previous) == 0)
        attributes.previous = &previous;
    return file_replace_at(directory, path_name(route.real), content, &attributes, error) ||
           error_wrap(error, "in %s", parent);
}
