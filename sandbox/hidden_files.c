#include "sandbox/hidden_files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"

/* A command can use relative paths in a folder whose entries have too long a path to examine. */
enum {
    MAX_FOLDER_LENGTH = PATH_MAX - 2 * (NAME_MAX + 1)
};

struct searched_folder {
    char *path;
    struct stamp stamp;
    /* The first rests on this folder's names. The second expires with that, and with the second of
     * each folder below, so it leads a search straight to what has changed. */
    struct read_set listing;
    struct read_set tree;
    struct strings matches;
    struct searched_folder **folders;
    size_t folder_count;
    /* Whether it or a folder below it has a match. */
    bool leads_to_match;
};

struct search {
    const struct hiding *hiding;
    const char *project;
    struct watcher *watcher;
    struct timespec began;
};

static struct searched_folder *new_folder(const char *path, struct searched_folder *parent)
{
    struct searched_folder *folder = xcalloc(1, sizeof(*folder));
    folder->path = xstrdup(path);
    folder->listing.whole = &folder->tree;
    folder->tree.whole = parent ? &parent->tree : NULL;
    return folder;
}

static void free_folder(void *data)
{
    struct searched_folder *folder = data;
    for (size_t i = 0; i < folder->folder_count; i++)
        free_folder(folder->folders[i]);
    free(folder->folders);
    read_set_release(&folder->listing);
    strings_release(&folder->matches);
    free(folder->path);
    free(folder);
}

/* Makes `paths` the folders below `folder`, and keeps what is known of those that it had. */
static void set_folders(struct searched_folder *folder, const struct strings *paths)
{
    struct table former = {0};
    for (size_t i = 0; i < folder->folder_count; i++)
        table_add(&former, folder->folders[i]->path, folder->folders[i]);
    free(folder->folders);
    folder->folders = xcalloc(paths->count + 1, sizeof(struct searched_folder *));
    folder->folder_count = paths->count;
    for (size_t i = 0; i < paths->count; i++) {
        struct searched_folder *known = table_get(&former, paths->items[i]);
        if (known)
            table_remove(&former, paths->items[i]);
        folder->folders[i] = known ? known : new_folder(paths->items[i], folder);
    }
    table_clear(&former, free_folder);
}

/* A folder's owner can give the rights back at any time. */
static bool could_be_entered(const char *path)
{
    struct stat status;
    return file_status(AT_FDCWD, path, &status) && S_ISDIR(status.st_mode) &&
           (status.st_uid == geteuid() || access(path, X_OK) == 0);
}

static void list_folder(const struct search *search, struct searched_folder *folder)
{
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    AUTO(strings) folders = {0};
    strings_release(&folder->matches);
    file_note_read(AT_FDCWD, folder->path, READ_CONTENT);
    bool is_listed = strlen(folder->path) <= MAX_FOLDER_LENGTH && access(folder->path, X_OK) == 0 &&
                     directory_list_kinds(AT_FDCWD, folder->path, &names, &others);
    if (!is_listed && could_be_entered(folder->path))
        strings_add(&folder->matches, folder->path);
    char *const *other = strings_vector(&others);
    for (size_t i = 0; i < names.count; i++) {
        bool is_file = !text_equal(*other, names.items[i]);
        other += !is_file;
        AUTO_FREE char *path = path_join(folder->path, names.items[i]);
        if (text_equal(names.items[i], ".git"))
            continue;
        if (hiding_matches(search->hiding, path_below(path, search->project)))
            strings_add(&folder->matches, path);
        else if (!is_file && S_ISDIR(file_mode(path)))
            strings_add(&folders, path);
    }
    set_folders(folder, &folders);
}

static bool has_same_stamp(const struct search *search, struct searched_folder *folder)
{
    struct stat status;
    return file_status(AT_FDCWD, folder->path, &status) &&
           stamp_renew(&folder->stamp, &status, search->began);
}

static void visit(const struct search *search, struct searched_folder *folder)
{
    if (watcher_is_on(search->watcher) && folder->tree.is_current)
        return;
    read_set_renew(&folder->tree);
    if (!folder->listing.is_current || !watcher_is_on(search->watcher)) {
        watcher_begin(search->watcher, &folder->listing);
        if (watcher_is_on(search->watcher) || !has_same_stamp(search, folder))
            list_folder(search, folder);
        watcher_end(search->watcher);
    }
    /* Nothing that was read without a watcher counts as current once there is one. */
    if (!watcher_is_on(search->watcher))
        folder->tree.is_current = false;
    folder->leads_to_match = folder->matches.count > 0;
    for (size_t i = 0; i < folder->folder_count; i++) {
        visit(search, folder->folders[i]);
        folder->leads_to_match |= folder->folders[i]->leads_to_match;
    }
}

static void collect(const struct searched_folder *folder, struct strings *paths)
{
    strings_extend(paths, &folder->matches);
    for (size_t i = 0; i < folder->folder_count; i++) {
        if (folder->folders[i]->leads_to_match)
            collect(folder->folders[i], paths);
    }
}

bool hidden_files_renew(struct hidden_files *files, const struct host *host,
                        const struct strings *entries, struct watcher *watcher)
{
    if (!files->top) {
        hiding_read(&files->hiding, host, entries);
        files->top = new_folder(host->project, NULL);
    }
    if (!files->hiding.patterns.count || watcher_is_current(watcher, &files->top->tree))
        return false;
    struct search search = {&files->hiding, host->project, .watcher = watcher};
    int64_t began_ms = clock_ms();
    clock_gettime(CLOCK_REALTIME, &search.began);
    visit(&search, files->top);
    AUTO(strings) before = files->paths;
    files->paths = (struct strings){0};
    collect(files->top, &files->paths);
    files->searched_ms = clock_ms();
    files->cost_ms = files->searched_ms - began_ms;
    return !strings_equal(&before, &files->paths);
}

void hidden_files_expand(const struct host *host, const struct strings *entries,
                         struct strings *paths)
{
    AUTO(hidden_files) files = {0};
    hidden_files_renew(&files, host, entries, NULL);
    strings_extend(paths, entries);
    strings_extend(paths, &files.paths);
}

void hidden_files_release(struct hidden_files *files)
{
    if (files->top)
        free_folder(files->top);
    hiding_release(&files->hiding);
    strings_release(&files->paths);
    *files = (struct hidden_files){0};
}
