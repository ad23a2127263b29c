#include "sandbox/copies/config_files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/file_replace.h"
#include "base/os.h"
#include "base/path.h"
#include "sandbox/git/config.h"
#include "sandbox/git/lock.h"

enum {
    STALE_LOCK_SECONDS = 2,
    COPY_MODE = 0644,
};

static void assign(struct buffer *target, const struct buffer *text)
{
    buffer_resize(target, 0);
    buffer_add(target, buffer_text(text), text->length);
}

void config_files_set(struct config_files *files, enum config_side side, const struct buffer *text)
{
    assign(&files->wanted[side], text);
}

/* Nobody can remove this lock but dgc, and git's message names it by another path. */
static void clear_stale_lock(const struct config_files *files)
{
    AUTO_FREE char *lock = xformat("%s/%s.lock", files->copy->live, files->name);
    struct stat status;
    if (!file_status(AT_FDCWD, lock, &status))
        return;
    file_note_read(AT_FDCWD, lock, READ_UNSTABLE);
    if (time(NULL) - os_changed(&status).tv_sec > STALE_LOCK_SECONDS)
        directory_remove_tree(AT_FDCWD, lock);
}

bool config_files_read(struct config_files *files, struct error *error)
{
    struct buffer *found = files->found;
    AUTO_FREE char *host = path_join(files->copy->place, files->name);
    AUTO_FREE char *inside = path_join(files->copy->live, files->name);
    clear_stale_lock(files);
    if (!file_read_real(host, GIT_MAX_CONFIG_SIZE, &found[SIDE_HOST], error) ||
        !copy_read(files->copy, files->name, &found[SIDE_BASE], error))
        return false;
    mode_t mode = file_mode(inside);
    if (S_ISREG(mode) && !(mode & S_IRUSR) &&
        fchmodat(AT_FDCWD, inside, COPY_MODE, AT_SYMLINK_NOFOLLOW) == 0)
        mode = S_IFREG | COPY_MODE;
    if (file_read_at(AT_FDCWD, inside, GIT_MAX_CONFIG_SIZE, &found[SIDE_INSIDE], NULL))
        files->inside_mode = mode;
    else
        assign(&found[SIDE_INSIDE], &found[SIDE_BASE]);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        assign(&files->wanted[side], &found[side]);
    return true;
}

static bool differs(const struct config_files *files, enum config_side side)
{
    return !buffer_equal(&files->found[side], &files->wanted[side]) ||
           (side == SIDE_INSIDE && !files->inside_mode);
}

static bool lock_unchanged(const struct config_files *files, enum config_side side, int directory,
                           struct git_lock *lock, struct error *error)
{
    AUTO(buffer) now = {0};
    if (directory < 0)
        return error_system(error, "cannot open the folder of %s", files->name);
    if (!git_lock_take(lock, directory, files->name, error))
        return false;
    bool is_readable = file_read_at(directory, files->name, GIT_MAX_CONFIG_SIZE, &now, NULL);
    if (is_readable ? buffer_equal(&now, &files->found[side]) : side == SIDE_INSIDE)
        return true;
    errno = EAGAIN;
    return error_set(error, "it keeps changing");
}

static bool write_inside(const struct config_files *files, int directory, struct error *error)
{
    const struct file_attributes attributes = {.mode = COPY_MODE};
    if (!files->inside_mode)
        directory_remove_tree(directory, files->name);
    return file_replace_at(directory, files->name, &files->wanted[SIDE_INSIDE], &attributes, error);
}

/* A write in place is not atomic, so the old text is saved first. */
static bool write_host(const struct config_files *files, const struct git_lock *lock,
                       struct error *error)
{
    AUTO_FREE char *saved = xformat("%s.before", files->name);
    return copy_write(files->copy, saved, &files->found[SIDE_HOST], error) &&
           git_lock_rewrite(lock, files->name, &files->wanted[SIDE_HOST], error);
}

/* The base comes last. After a crash before it, both sides seem to have made the same change. */
bool config_files_write(const struct config_files *files, struct error *error)
{
    bool writes_host = differs(files, SIDE_HOST);
    bool writes_inside = differs(files, SIDE_INSIDE);
    AUTO_CLOSE int host = writes_host ? directory_open_real(files->copy->place) : -1;
    AUTO_CLOSE int inside = writes_inside ? directory_open_real(files->copy->live) : -1;
    AUTO(git_lock) host_lock = {0};
    AUTO(git_lock) inside_lock = {0};
    return (!writes_host || lock_unchanged(files, SIDE_HOST, host, &host_lock, error)) &&
           (!writes_inside || lock_unchanged(files, SIDE_INSIDE, inside, &inside_lock, error)) &&
           (!writes_host || write_host(files, &host_lock, error)) &&
           (!writes_inside || write_inside(files, inside, error)) &&
           (!differs(files, SIDE_BASE) ||
            copy_write(files->copy, files->name, &files->wanted[SIDE_BASE], error));
}

void config_files_release(struct config_files *files)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        buffer_release(&files->found[side]);
        buffer_release(&files->wanted[side]);
    }
}
