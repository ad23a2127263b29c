/* Directories, walked by descriptor so that a link planted on the way is never followed. */
#ifndef BASE_DIRECTORY_H
#define BASE_DIRECTORY_H

#include <sys/types.h>

#include "base/error.h"
#include "base/strings.h"

/* These return a descriptor that the caller closes, or -1 with errno. `root` is borrowed. */

/* A handle for *at() calls on the directory `path` below `root`, through no link and no `..`. */
int directory_open_below(int root, const char *path);
/* The same for the directory that holds `path`. */
int directory_open_parent(int root, const char *path);
/* The same, making what is missing with `mode`. */
int directory_make_below(int root, const char *path, mode_t mode);
/* The same as directory_open_below, for an absolute path that has no links. */
int directory_open_real(const char *path);

/* Adds the sorted names in directory `name` below `root`, which may be AT_FDCWD. Keeps errno. */
bool directory_list(int root, const char *name, struct strings *names);
/* The same. It adds to `others` too, sorted, each that is not known to be a regular file. */
bool directory_list_kinds(int root, const char *name, struct strings *names,
                          struct strings *others);
/* Makes `path` and its missing parents, for the owner alone. Follows links. */
bool directory_make_private(const char *path, struct error *error);
/* Removes a tree in which nothing else is at work, whatever its modes and depth. */
bool directory_remove_tree(int root, const char *name);
/* Opens and locks it without waiting; -1 when another process holds it. Closing it unlocks it. */
int directory_lock(int parent, const char *name);
/* Makes and locks one with a new random name after `prefix`. The caller frees `*name`. */
int directory_claim(int parent, const char *prefix, char **name);
/* Makes `path` as `directory_make_private` does, and waits for its lock. */
int directory_await_lock(const char *path, struct error *error);

#endif
