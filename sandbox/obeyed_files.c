#include "sandbox/obeyed_files.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/obeyed.h"

enum {
    /* The limit is for each obeyed folder, so that a crowded one cannot hide another. It also ends
     * a circle of links. */
    MAX_ENTRIES = 1000,
    MAX_FOLDERS_SEARCHED = 500,
};

/* `location` is where `path` is, with no link before its last name. */
static void add_entry(struct obeyed_files *files, const char *path, const char *location)
{
    struct obeyed_file file = {0};
    if (!file_status(AT_FDCWD, location, &file.status))
        return;
    if (!S_ISLNK(file.status.st_mode) || !route_find(&file.route, location, NULL))
        replace_text(&file.route.real, xstrdup(location));
    else if (!file_status(AT_FDCWD, file.route.real, &file.status))
        file.status = (struct stat){0};
    file.path = xstrdup(path);
    files->items = array_grow(files->items, files->count, sizeof(file));
    files->items[files->count++] = file;
}

static bool should_list(const struct plan *plan, const struct obeyed_file *file)
{
    const char *real = file->route.real;
    /* Claude Code keeps whole checkouts in that folder, and obeys none of them here. */
    return S_ISDIR(file->status.st_mode) && !text_ends_with(file->path, ".claude/worktrees") &&
           (path_within(real, plan->host->project) || plan_commands_can_write(plan, real));
}

void obeyed_files_add(struct obeyed_files *files, const struct plan *plan, const char *path)
{
    const size_t first = files->count;
    AUTO_FREE char *top = path_join(plan->host->project, path);
    add_entry(files, path, top);
    for (size_t i = first; i < files->count; i++) {
        AUTO(strings) names = {0};
        files->items[i].is_listed = files->count - first < MAX_ENTRIES &&
                                    should_list(plan, &files->items[i]) &&
                                    directory_list(AT_FDCWD, files->items[i].route.real, &names) &&
                                    files->count - first + names.count <= MAX_ENTRIES;
        for (size_t j = 0; j < names.count && files->count - first < MAX_ENTRIES; j++) {
            AUTO_FREE char *below = path_join(files->items[i].path, names.items[j]);
            AUTO_FREE char *location = path_join(files->items[i].route.real, names.items[j]);
            add_entry(files, below, location);
        }
    }
}

void obeyed_files_search(struct obeyed_files *files, const struct plan *plan)
{
    static const char *const passed_over[] = {".git", "node_modules", NULL};
    AUTO(strings) folders = {0};
    strings_add(&folders, "");
    for (size_t i = 0; i < folders.count && i < MAX_FOLDERS_SEARCHED; i++) {
        AUTO_FREE char *folder = path_join(plan->host->project, folders.items[i]);
        AUTO(strings) names = {0};
        AUTO(strings) others = {0};
        directory_list_kinds(AT_FDCWD, folder, &names, &others);
        for (size_t j = 0; j < names.count; j++) {
            AUTO_FREE char *path =
                obeyed_by(names.items[j]) ? path_join(folders.items[i], names.items[j]) : NULL;
            if (path)
                obeyed_files_add(files, plan, path);
        }
        /* Listing fails for those that turn out to be links or special files. */
        for (size_t j = 0; j < others.count && folders.count < MAX_FOLDERS_SEARCHED; j++) {
            if (!text_in(others.items[j], passed_over) && !obeyed_by(others.items[j]))
                strings_push(&folders, path_join(folders.items[i], others.items[j]));
        }
    }
}

void obeyed_files_release(struct obeyed_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        route_release(&files->items[i].route);
    }
    free(files->items);
    *files = (struct obeyed_files){0};
}
