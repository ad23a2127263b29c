#include "sandbox/protect/backups.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/set_aside.h"

/*
 * The shared file starts with this line. Then each backup has "MODE LENGTH PATH", a NUL, and its
 * bytes.
 */
#define HEADER "dgc-copies 1\n"
#define MAX_BYTES (64 * MIB)

struct backup {
    /* The path is relative to the project. */
    char *path;
    mode_t mode;
    /* A file's content, or a link's text. */
    struct buffer bytes;
    /* How many names a file had, or 0 if that is unknown. A new one is a way to write it later. */
    nlink_t names;
};

static void backup_release(struct backup *backup)
{
    free_pointer(&backup->path);
    buffer_release(&backup->bytes);
}

/* Reads the entry `name` into `backup`, whose mode stays 0 if there is no such entry. */
static bool read_backup(int directory, const char *name, struct backup *backup, struct error *error)
{
    struct stat status;
    if (directory < 0 || fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    backup->mode = status.st_mode;
    backup->names = S_ISREG(status.st_mode) ? status.st_nlink : 0;
    AUTO_FREE char *target = S_ISLNK(backup->mode) ? file_link_target(directory, name) : NULL;
    if (target)
        buffer_add_text(&backup->bytes, target);
    return !S_ISREG(backup->mode) ||
           file_read_at(directory, name, MAX_BYTES, &backup->bytes, error);
}

static bool has_backup(const struct backups *backups, const char *path)
{
    for (size_t i = 0; i < backups->count; i++) {
        if (text_equal(backups->items[i].path, path))
            return true;
    }
    return false;
}

static void append(struct backups *backups, struct backup *backup)
{
    backups->bytes += backup->bytes.length;
    backups->items = array_grow(backups->items, backups->count, sizeof(*backup));
    backups->items[backups->count++] = *backup;
    *backup = (struct backup){0};
}

/* Adds the paths in a directory, except what dgc has set aside there, which git never runs. */
static void list_children(int project, const char *path, struct strings *children)
{
    AUTO_CLOSE int directory = directory_open_below(project, path);
    AUTO(strings) names = {0};
    directory_list(directory, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!strstr(names.items[i], SET_ASIDE_MARK))
            strings_push(children, path_join(path, names.items[i]));
    }
}

static bool back_up_tree(struct backups *backups, int project, const char *path,
                         struct error *error)
{
    AUTO_CLOSE int directory = directory_open_parent(project, path);
    AUTO(backup) backup = {xstrdup(path), .mode = 0};
    AUTO(strings) children = {0};
    if (!read_backup(directory, path_name(path), &backup, error))
        return false;
    if (S_ISDIR(backup.mode))
        list_children(project, path, &children);
    if (backup.mode)
        append(backups, &backup);
    for (size_t i = 0; i < children.count; i++) {
        if (!back_up_tree(backups, project, children.items[i], error))
            return false;
    }
    return backups->bytes <= MAX_BYTES || error_set(error, "they hold over 64 MiB");
}

static bool back_up_missing(struct backups *backups, const struct plan *plan, struct error *error)
{
    AUTO_CLOSE int project = directory_open_real(plan->host->project);
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        const char *path = path_below(rule->path, plan->host->project);
        if (rule->access == PLAN_PROTECTED && !has_backup(backups, path) &&
            !back_up_tree(backups, project, path, error))
            return error_wrap(error, "cannot keep copies of the control files");
    }
    return true;
}

static void clear(struct backups *backups)
{
    for (size_t i = 0; i < backups->count; i++)
        backup_release(&backups->items[i]);
    free_pointer(&backups->items);
    backups->count = backups->bytes = 0;
}

static bool write_shared(const struct backups *backups)
{
    AUTO(buffer) out = {0};
    buffer_add_text(&out, HEADER);
    for (size_t i = 0; i < backups->count; i++) {
        const struct backup *backup = &backups->items[i];
        buffer_format(&out, "%o %zu %s", (unsigned)backup->mode, backup->bytes.length,
                      backup->path);
        buffer_add_char(&out, '\0');
        buffer_add(&out, buffer_text(&backup->bytes), backup->bytes.length);
    }
    return ftruncate(backups->fd, 0) == 0 && fd_write_all(backups->fd, out.data, out.length) &&
           fd_write_all(backups->fd, "", 1);
}

/*
 * Reads the shared file. A NUL follows its last record; without that, the writing was cut off, and
 * no backup is kept.
 */
static void read_shared(struct backups *backups, const char *file)
{
    AUTO(buffer) in = {0};
    if (!file_read(file, 2 * MAX_BYTES, &in, NULL) || !text_after(buffer_text(&in), HEADER))
        return;
    size_t at = strlen(HEADER);
    while (at < in.length && in.data[at]) {
        char *end = NULL;
        AUTO(backup) backup = {.mode = (mode_t)strtoul(in.data + at, &end, 8)};
        size_t length = strtoul(end, &end, 10);
        at += strlen(in.data + at) + 1;
        if (*end != ' ' || at > in.length || length > in.length - at)
            break;
        backup.path = xstrdup(end + 1);
        buffer_add(&backup.bytes, in.data + at, length);
        append(backups, &backup);
        at += length;
    }
    if (at + 1 != in.length)
        clear(backups);
}

/*
 * Locks the shared file, and takes over its backups, or makes new ones if no other boundary has
 * any.
 */
static bool open_shared(struct backups *backups, const struct plan *plan, const char *directory,
                        struct strings *notices, struct error *error)
{
    AUTO_FREE char *file = host_project_directory(plan->host, directory);
    backups->fd = open(file, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    backups->held = backups->fd >= 0;
    bool alone = backups->held && flock(backups->fd, LOCK_EX | LOCK_NB) == 0;
    if (!backups->held || (!alone && flock(backups->fd, LOCK_SH) != 0))
        return error_system(error, "cannot lock %s", file);
    read_shared(backups, file);
    if (!alone && backups->count)
        return true;
    /* Backups that nobody holds are those of a dgc that was killed before its last check. */
    if (!backups_check(backups, plan, notices, error))
        return false;
    clear(backups);
    return back_up_missing(backups, plan, error) &&
           ((write_shared(backups) && flock(backups->fd, LOCK_SH) == 0) ||
            error_system(error, "cannot write %s", file));
}

bool backups_hold(struct backups *backups, const struct plan *plan, const char *directory,
                  struct strings *notices, struct error *error)
{
    return (backups->held || open_shared(backups, plan, directory, notices, error)) &&
           back_up_missing(backups, plan, error);
}

/*
 * Opens the parent of `path`, first repairing each directory on the way that a command has removed,
 * replaced or locked.
 */
static int force_parent(const struct host *host, int project, const char *path)
{
    AUTO_FREE char *place = xstrdup(host->project);
    AUTO(strings) names = {0};
    strings_split(&names, path, "/");
    AUTO_CLOSE int current = directory_open_below(project, "");
    for (size_t i = 0; current >= 0 && i + 1 < names.count; i++) {
        struct stat status;
        const char *name = names.items[i];
        replace_text(&place, path_join(place, name));
        bool there = fstatat(current, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
        if (there && !S_ISDIR(status.st_mode))
            free(set_aside_move(host, current, place));
        else if (there && (status.st_mode & S_IRWXU) != S_IRWXU &&
                 fchmodat(current, name, status.st_mode | S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0)
            return -1;
        int next = directory_make_below(current, name, 0777);
        fd_close(&current);
        current = next;
    }
    return take_fd(&current);
}

static bool put_back(int directory, const char *name, const struct backup *backup)
{
    if (S_ISDIR(backup->mode))
        return mkdirat(directory, name, S_IRWXU) == 0 &&
               fchmodat(directory, name, backup->mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0;
    if (S_ISLNK(backup->mode))
        return symlinkat(buffer_text(&backup->bytes), directory, name) == 0;
    return !S_ISREG(backup->mode) ||
           file_replace_at(directory, name, &backup->bytes,
                           &(struct file_attributes){.mode = backup->mode & ALLPERMS}, NULL);
}

/* Restores the file if it differs from `backup`. A backup without a mode means that none may exist.
 */
static bool check_one(const struct host *host, int project, const struct backup *backup,
                      struct strings *changed)
{
    AUTO_CLOSE int plain = directory_open_parent(project, backup->path);
    const char *name = path_name(backup->path);
    AUTO(backup) now = {0};
    if (read_backup(plain, name, &now, NULL) && now.mode == backup->mode &&
        (!backup->names || now.names <= backup->names) && buffer_equal(&now.bytes, &backup->bytes))
        return true;
    AUTO_CLOSE int directory = force_parent(host, project, backup->path);
    AUTO_FREE char *path = path_join(host->project, backup->path);
    AUTO_FREE char *aside = set_aside_move(host, directory, path);
    if (!aside && errno != ENOENT)
        return false;
    strings_push(changed, aside ? xformat("%s (what was there is now %s)", backup->path, aside)
                                : xformat("%s (it was gone)", backup->path));
    return put_back(directory, name, backup);
}

bool backups_check(const struct backups *backups, const struct plan *plan, struct strings *notices,
                   struct error *error)
{
    enum {
        LISTED = 6
    };
    AUTO_CLOSE int project = backups->count ? directory_open_real(plan->host->project) : -1;
    AUTO(strings) changed = {0};
    bool complete = true;
    for (size_t i = 0; project >= 0 && i < backups->count; i++) {
        const struct backup *backup = &backups->items[i];
        AUTO(strings) children = {0};
        bool checked = check_one(plan->host, project, backup, &changed);
        if (S_ISDIR(backup->mode))
            list_children(project, backup->path, &children);
        for (size_t j = 0; j < children.count; j++)
            checked = (has_backup(backups, children.items[j]) ||
                       check_one(plan->host, project, &(struct backup){.path = children.items[j]},
                                 &changed)) &&
                      checked;
        if (!checked)
            complete = error_system(error, "cannot put %s back", backup->path);
    }
    AUTO_FREE char *list = strings_summary(&changed, LISTED);
    if (changed.count)
        strings_format(notices,
                       "Control files changed while confined commands ran, and were put back: %s. "
                       "This backend cannot give commands a private copy of git's config and "
                       "hooks. " SET_ASIDE_ADVICE,
                       list);
    return complete;
}

void backups_release(struct backups *backups)
{
    clear(backups);
    if (!backups->held)
        return;
    /* The last to leave empties the file. If that fails, the next launch only checks once more. */
    if (flock(backups->fd, LOCK_EX | LOCK_NB) == 0 && ftruncate(backups->fd, 0) != 0)
        errno = 0;
    close(backups->fd);
    backups->held = false;
}
