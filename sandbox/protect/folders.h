/*
 * Finds each `.git` in the folders of a project that git would look into: those that are not
 * ignored, and those with a tracked path. It remembers the folders, so that a later search costs
 * one `lstat` for each, and lists only those that have changed.
 */
#ifndef SANDBOX_PROTECT_FOLDERS_H
#define SANDBOX_PROTECT_FOLDERS_H

#include <stdbool.h>

/* Every path is absolute, and is borrowed for the call. */
struct folder_visitor {
    /* Gets each folder below the project that has a `.git`, before anything below that folder. */
    void (*found)(void *data, const char *tree);
    /* Gets a folder that git could enter and the search cannot, with a phrase that says why. */
    void (*missed)(void *data, const char *folder, const char *reason);
    /* Returns whether an index lists `path` or something below it. */
    bool (*is_tracked)(void *data, const char *path);
    void *data;
};

struct folder;

/* `*top` is NULL at first, and then holds what the searches remember. */
void folders_search(struct folder **top, const char *project, const struct folder_visitor *visitor);
void folders_free(struct folder *top);

#endif
