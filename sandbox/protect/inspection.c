#include "sandbox/protect/inspection.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/copies.h"
#include "sandbox/set_aside.h"

bool inspection_covers(const struct inspection *inspection, const char *path)
{
    const struct plan_rule *rule = plan_rules_over(&inspection->plan->paths, path);
    return (rule && rule->access == PLAN_WRITE) ||
           path_within(path, inspection->plan->host->project);
}

int inspection_unlock(const char *path)
{
    AUTO_FREE char *above = path_parent(path);
    AUTO_CLOSE int parent = directory_open_real(above);
    const char *name = path_name(path);
    struct stat status;
    if (parent < 0 || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    if (S_ISDIR(status.st_mode) && (status.st_mode & S_IRWXU) != S_IRWXU &&
        fchmodat(parent, name, (status.st_mode & ALLPERMS) | S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    return directory_open_below(parent, name);
}

bool inspection_is_users(const struct inspection *inspection, const char *path)
{
    const struct timespec *since = inspection->idle_since;
    struct stat status;
    struct survey_memory *memory = survey_memory_of(inspection->plan);
    if (inspection->notices &&
        (loose_is_users(&memory->loose, path) || activity_vouches(&memory->activity, path)))
        return true;
    return since && file_status(AT_FDCWD, path, &status) && stamp_is_after(&status, *since);
}

void inspection_replace(struct inspection *inspection, const char *path, const char *reason,
                        const struct buffer *content)
{
    if (!inspection_covers(inspection, path) || inspection_is_users(inspection, path))
        return;
    inspection->findings++;
    if (!inspection->notices)
        return;
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = inspection_unlock(parent);
    AUTO_FREE char *aside =
        directory < 0 ? NULL : set_aside_move(inspection->plan->host, directory, path);
    const struct file_attributes attributes = {.mode = 0666, .use_umask = true};
    if ((!aside && errno != ENOENT) ||
        (content && !file_replace_at(directory, path_name(path), content, &attributes, NULL)))
        strings_format(inspection->notices,
                       "%s %s, and dgc could not mend that: %s. Look at it before you run git.",
                       path, reason, strerror(errno));
    else if (aside)
        strings_format(inspection->notices,
                       "%s %s. A confined command may have written it, so it was set aside as "
                       "%s%s. " SET_ASIDE_ADVICE,
                       path, reason, aside, content ? ", and a harmless one took its place" : "");
    else if (content)
        strings_format(inspection->notices, "%s %s, and was put back.", path, reason);
}

void inspection_set_aside(struct inspection *inspection, const char *path, const char *reason)
{
    inspection_replace(inspection, path, reason, NULL);
}

bool inspection_keeps_private(const struct inspection *inspection, const char *git_dir)
{
    const struct host *host = inspection->plan->host;
    const char *elsewhere = host->worktree_entry ? host->worktree_entry : host->repository;
    AUTO_FREE char *own = elsewhere ? xstrdup(elsewhere) : path_join(host->project, ".git");
    AUTO_FREE char *modules = path_join(own, "modules");
    AUTO_FREE char *pointer = path_join(git_dir, "commondir");
    return inspection->notices && copies_are_given(inspection->plan) &&
           (text_equal(git_dir, own) || path_within(git_dir, modules)) && !file_mode(pointer);
}

/* A command that still runs misses what was taken until a survey has mounted the copy. */
static void note_new_copy(struct inspection *inspection)
{
    struct survey_memory *memory = survey_memory_of(inspection->plan);
    inspection->findings++;
    memory->has_unmounted_copy = true;
    read_set_expire(&memory->survey);
}

void inspection_take_settings(struct inspection *inspection, const char *path, const char *reason,
                              const struct buffer *kept)
{
    AUTO_FREE char *git_dir = path_parent(path);
    if (inspection_keeps_private(inspection, git_dir) && !inspection_is_users(inspection, path) &&
        copies_take_settings(inspection->plan, path, kept))
        note_new_copy(inspection);
    else
        inspection_replace(inspection, path, reason, kept);
}

void inspection_take_hook(struct inspection *inspection, const char *path, const char *reason)
{
    AUTO_FREE char *hooks = path_parent(path);
    AUTO_FREE char *git_dir = path_parent(hooks);
    if (inspection_keeps_private(inspection, git_dir) && !inspection_is_users(inspection, path) &&
        copies_take_hook(inspection->plan, path))
        note_new_copy(inspection);
    else
        inspection_set_aside(inspection, path, reason);
}
