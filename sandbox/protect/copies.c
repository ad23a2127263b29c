#include "sandbox/protect/copies.h"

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
#include "sandbox/protect/sweep.h"

/*
 * The shared file starts with this line. Then each copy has "MODE LENGTH PATH", a NUL, and its
 * bytes.
 */
#define HEADER "dgc-copies 1\n"
#define MAX_BYTES (64 * MIB)

struct copy {
    /* The path is relative to the project. */
    char *path;
    mode_t mode;
    /* A file's content, or a link's text. */
    struct buffer bytes;
    /* How many names a file had, or 0 if that is unknown. A new one is a way to write it later. */
    nlink_t names;
};

static void copy_release(struct copy *copy)
{
    free_pointer(&copy->path);
    buffer_release(&copy->bytes);
}

/* Reads the entry `name` into `copy`, whose mode stays 0 if there is no such entry. */
static bool read_copy(int directory, const char *name, struct copy *copy, struct error *error)
{
    struct stat status;
    if (directory < 0 || fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    copy->mode = status.st_mode;
    copy->names = S_ISREG(status.st_mode) ? status.st_nlink : 0;
    AUTO_FREE char *target = S_ISLNK(copy->mode) ? file_link_target(directory, name) : NULL;
    if (target)
        buffer_add_text(&copy->bytes, target);
    return !S_ISREG(copy->mode) || file_read_at(directory, name, MAX_BYTES, &copy->bytes, error);
}

static bool has_copy(const struct copies *copies, const char *path)
{
    for (size_t i = 0; i < copies->count; i++) {
        if (text_equal(copies->items[i].path, path))
            return true;
    }
    return false;
}

static void append(struct copies *copies, struct copy *copy)
{
    copies->bytes += copy->bytes.length;
    copies->items = array_grow(copies->items, copies->count, sizeof(*copy));
    copies->items[copies->count++] = *copy;
    *copy = (struct copy){0};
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

static bool copy_tree(struct copies *copies, int project, const char *path, struct error *error)
{
    AUTO_CLOSE int directory = directory_open_parent(project, path);
    AUTO(copy) copy = {xstrdup(path), .mode = 0};
    AUTO(strings) children = {0};
    if (!read_copy(directory, path_name(path), &copy, error))
        return false;
    if (S_ISDIR(copy.mode))
        list_children(project, path, &children);
    if (copy.mode)
        append(copies, &copy);
    for (size_t i = 0; i < children.count; i++) {
        if (!copy_tree(copies, project, children.items[i], error))
            return false;
    }
    return copies->bytes <= MAX_BYTES || error_set(error, "they hold over 64 MiB");
}

static bool copy_missing(struct copies *copies, const struct plan *plan, struct error *error)
{
    AUTO_CLOSE int project = directory_open_real(plan->host->project);
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        const char *path = path_below(rule->path, plan->host->project);
        if (rule->access == PLAN_PROTECTED && !has_copy(copies, path) &&
            !copy_tree(copies, project, path, error))
            return error_wrap(error, "cannot keep copies of the control files");
    }
    return true;
}

static void clear(struct copies *copies)
{
    for (size_t i = 0; i < copies->count; i++)
        copy_release(&copies->items[i]);
    free_pointer(&copies->items);
    copies->count = copies->bytes = 0;
}

static bool write_shared(const struct copies *copies)
{
    AUTO(buffer) out = {0};
    buffer_add_text(&out, HEADER);
    for (size_t i = 0; i < copies->count; i++) {
        const struct copy *copy = &copies->items[i];
        buffer_format(&out, "%o %zu %s", (unsigned)copy->mode, copy->bytes.length, copy->path);
        buffer_add_char(&out, '\0');
        buffer_add(&out, buffer_text(&copy->bytes), copy->bytes.length);
    }
    return ftruncate(copies->fd, 0) == 0 && fd_write_all(copies->fd, out.data, out.length) &&
           fd_write_all(copies->fd, "", 1);
}

/*
 * Reads the shared file. A NUL follows its last record; without that, the writing was cut off, and
 * no copy is kept.
 */
static void read_shared(struct copies *copies, const char *file)
{
    AUTO(buffer) in = {0};
    if (!file_read(file, 2 * MAX_BYTES, &in, NULL) || !text_after(buffer_text(&in), HEADER))
        return;
    size_t at = strlen(HEADER);
    while (at < in.length && in.data[at]) {
        char *end = NULL;
        AUTO(copy) copy = {.mode = (mode_t)strtoul(in.data + at, &end, 8)};
        size_t length = strtoul(end, &end, 10);
        at += strlen(in.data + at) + 1;
        if (*end != ' ' || at > in.length || length > in.length - at)
            break;
        copy.path = xstrdup(end + 1);
        buffer_add(&copy.bytes, in.data + at, length);
        append(copies, &copy);
        at += length;
    }
    if (at + 1 != in.length)
        clear(copies);
}

/*
 * Locks the shared file, and takes over its copies, or makes new ones if no other boundary has any.
 */
static bool open_shared(struct copies *copies, const struct plan *plan, const char *directory,
                        struct strings *notices, struct error *error)
{
    AUTO_FREE char *file = host_project_directory(plan->host, directory);
    copies->fd = open(file, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    copies->held = copies->fd >= 0;
    bool alone = copies->held && flock(copies->fd, LOCK_EX | LOCK_NB) == 0;
    if (!copies->held || (!alone && flock(copies->fd, LOCK_SH) != 0))
        return error_system(error, "cannot lock %s", file);
    read_shared(copies, file);
    if (!alone && copies->count)
        return true;
    /* Copies that nobody holds are those of a dgc that was killed before its last check. */
    if (!copies_check(copies, plan, notices, error))
        return false;
    clear(copies);
    return copy_missing(copies, plan, error) &&
           ((write_shared(copies) && flock(copies->fd, LOCK_SH) == 0) ||
            error_system(error, "cannot write %s", file));
}

bool copies_hold(struct copies *copies, const struct plan *plan, const char *directory,
                 struct strings *notices, struct error *error)
{
    return (copies->held || open_shared(copies, plan, directory, notices, error)) &&
           copy_missing(copies, plan, error);
}

/*
 * Opens the parent of `path`, first repairing each directory on the way that a command has removed,
 * replaced or locked.
 */
static int force_parent(int project, const char *path)
{
    AUTO(strings) names = {0};
    strings_split(&names, path, "/");
    AUTO_CLOSE int current = directory_open_below(project, "");
    for (size_t i = 0; current >= 0 && i + 1 < names.count; i++) {
        struct stat status;
        const char *name = names.items[i];
        bool there = fstatat(current, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
        if (there && !S_ISDIR(status.st_mode))
            free(sweep_move_aside(current, name));
        else if (there && (status.st_mode & S_IRWXU) != S_IRWXU &&
                 fchmodat(current, name, status.st_mode | S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0)
            return -1;
        int next = directory_make_below(current, name, 0777);
        fd_close(&current);
        current = next;
    }
    return take_fd(&current);
}

static bool put_back(int directory, const char *name, const struct copy *copy)
{
    if (S_ISDIR(copy->mode))
        return mkdirat(directory, name, S_IRWXU) == 0 &&
               fchmodat(directory, name, copy->mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0;
    if (S_ISLNK(copy->mode))
        return symlinkat(buffer_text(&copy->bytes), directory, name) == 0;
    return !S_ISREG(copy->mode) ||
           file_replace_at(directory, name, &copy->bytes,
                           &(struct file_attributes){.mode = copy->mode & ALLPERMS}, NULL);
}

/* Restores the file if it differs from `copy`. A copy without a mode means that none may exist. */
static bool check_one(int project, const struct copy *copy, struct strings *changed)
{
    AUTO_CLOSE int plain = directory_open_parent(project, copy->path);
    const char *name = path_name(copy->path);
    AUTO(copy) now = {0};
    if (read_copy(plain, name, &now, NULL) && now.mode == copy->mode &&
        (!copy->names || now.names <= copy->names) && now.bytes.length == copy->bytes.length &&
        memcmp(buffer_text(&now.bytes), buffer_text(&copy->bytes), now.bytes.length) == 0)
        return true;
    AUTO_CLOSE int directory = force_parent(project, copy->path);
    AUTO_FREE char *aside = sweep_move_aside(directory, name);
    if (!aside && errno != ENOENT)
        return false;
    strings_push(changed, aside ? xformat("%s (what was there is now %s)", copy->path, aside)
                                : xformat("%s (it was gone)", copy->path));
    return put_back(directory, name, copy);
}

bool copies_check(const struct copies *copies, const struct plan *plan, struct strings *notices,
                  struct error *error)
{
    enum {
        LISTED = 6
    };
    AUTO_CLOSE int project = copies->count ? directory_open_real(plan->host->project) : -1;
    AUTO(strings) changed = {0};
    bool complete = true;
    for (size_t i = 0; project >= 0 && i < copies->count; i++) {
        const struct copy *copy = &copies->items[i];
        AUTO(strings) children = {0};
        bool checked = check_one(project, copy, &changed);
        if (S_ISDIR(copy->mode))
            list_children(project, copy->path, &children);
        for (size_t j = 0; j < children.count; j++)
            checked = (has_copy(copies, children.items[j]) ||
                       check_one(project, &(struct copy){.path = children.items[j]}, &changed)) &&
                      checked;
        if (!checked)
            complete = error_system(error, "cannot put %s back", copy->path);
    }
    AUTO_FREE char *list = strings_summary(&changed, LISTED);
    if (changed.count)
        strings_format(notices,
                       "Control files changed while confined commands ran, and were put back: %s. "
                       "If a change is yours, make it again when no command is running.",
                       list);
    return complete;
}

void copies_release(struct copies *copies)
{
    clear(copies);
    if (!copies->held)
        return;
    /* The last to leave empties the file. If that fails, the next launch only checks once more. */
    if (flock(copies->fd, LOCK_EX | LOCK_NB) == 0 && ftruncate(copies->fd, 0) != 0)
        errno = 0;
    close(copies->fd);
    copies->held = false;
}
