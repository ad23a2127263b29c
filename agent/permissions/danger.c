#include "agent/permissions/danger.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/obeyed.h"

#define GIT_OBEYS "and your git would run what that names outside the sandbox"

/* A merge can also replace a folder or a link on the way to the file. */
static bool is_reached_through(const struct obeyed_file *file, const char *path)
{
    for (size_t i = 0; i < file->route.links.count; i++) {
        if (path_within(file->route.links.items[i], path))
            return true;
    }
    return file->route.links.count && path_within(file->route.real, path);
}

/* Returns the obeyed path that is another name for the real `path`, or NULL. The caller frees it.
 */
static char *find_obeyed_name(const struct obeyed_files *obeyed, const char *path)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    for (size_t i = 0; i < obeyed->count; i++) {
        const struct obeyed_file *file = &obeyed->items[i];
        const char *below = path_below(path, file->route.real);
        if (below)
            return path_join(file->path, below);
        if (is_reached_through(file, path) || (exists && status.st_dev == file->status.st_dev &&
                                               status.st_ino == file->status.st_ino))
            return xstrdup(file->path);
    }
    return NULL;
}

/* The caller frees the result, which is NULL if no program obeys the place. */
static char *describe_obedience(const struct place *place, const char *project,
                                const struct obeyed_files *obeyed)
{
    const char *real = path_below(place->path, project);
    const char *named = path_below(place->named, project);
    if (real && obeyed_by(real))
        return xformat("%s obeys %s outside the sandbox", obeyed_by(real), real);
    AUTO_FREE char *other =
        named && obeyed_by(named) ? xstrdup(named) : find_obeyed_name(obeyed, place->path);
    return other ? xformat("%s obeys %s outside the sandbox, as %s", obeyed_by(other),
                           real ? real : place->path, other)
                 : NULL;
}

static bool holds(const char *folder, const char *name)
{
    AUTO_FREE char *path = path_join(folder, name);
    return file_mode(path) != 0;
}

/*
 * Git takes any folder with HEAD, refs and objects for a repository, whatever its name, and
 * `commondir` can stand for the last two. The project's top also holds the user's ordinary files.
 */
static bool is_repository_entry(const char *folder, const char *name, bool is_top)
{
    static const char *const parts[] = {"config", "config.worktree", "commondir", "hooks",
                                        "refs",   "objects",         NULL};
    AUTO_FREE char *lowered = text_lowered(name);
    return text_equal(lowered, ".git") ||
           (holds(folder, "HEAD") &&
            (text_in(lowered, parts) ||
             (!is_top && (holds(folder, "refs") || holds(folder, "commondir")))));
}

/* The caller frees the result, which is NULL if git would not obey the absolute `path`. */
static char *describe_repository(const char *path, const char *project)
{
    const char *relative = path_below(path, project);
    if (!relative)
        return NULL;
    const char *shown = text_equal(project, "/") ? path : relative;
    AUTO(strings) names = {0};
    AUTO_FREE char *folder = xstrdup(project);
    strings_split(&names, relative, "/");
    for (size_t i = 0; i < names.count; i++) {
        if (is_repository_entry(folder, names.items[i], i == 0))
            return xformat("%s is protected: it is part of a repository, " GIT_OBEYS, shown);
        replace_text(&folder, path_join(folder, names.items[i]));
    }
    return text_equal_folded(path_name(path), "HEAD")
               ? xformat("%s could turn its folder into a repository, " GIT_OBEYS, shown)
               : NULL;
}

void danger_assess(struct place *place, const struct plan *plan, const struct obeyed_files *obeyed)
{
    /* A granted folder may hold other projects, whose files are obeyed as this one's are. */
    const char *project = place->grant ? "/" : plan->host->project;
    replace_text(&place->danger, describe_obedience(place, project, obeyed));
    place->is_obeyed = place->danger != NULL;
    if (!place->danger)
        place->danger = describe_repository(place->path, project);
    if (!place->danger)
        place->danger = describe_repository(place->named, project);
}
