/*
 * Finds each `.git` in the folders of a project that git would look into: those that are not
 * ignored, and those with a tracked path. It remembers the folders, so that a later search lists
 * only those that have changed. Without a watcher, it takes one `lstat` for each to find those.
 */
#ifndef SANDBOX_PROTECT_FOLDERS_H
#define SANDBOX_PROTECT_FOLDERS_H

#include "base/watcher.h"

/* Every path is absolute, and is borrowed for the call. */
struct folder_visitor {
    /* Gets each folder below the project that has a `.git`, before anything below that folder. */
    void (*found)(void *data, const char *tree);
    /* Gets a folder that git could enter and the search cannot, with a phrase that says why. */
    void (*missed)(void *data, const char *folder, const char *reason);
    /* Returns whether an index lists `path` or something below it. */
    bool (*is_tracked)(void *data, const char *path);
    void *data;
    /* The watcher may be NULL. The read set expires when any folder has changed. */
    struct watcher *watcher;
    struct read_set *reads;
};

struct folder;

/* `*top` is NULL at first, and then holds what the searches remember. */
void folders_search(struct folder **top, const char *project, const struct folder_visitor *visitor);
void folders_free(struct folder *top);

#endif
