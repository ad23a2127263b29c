/* Directories, walked by descriptor so that a link planted on the way is never followed. */
#ifndef BASE_DIRECTORY_H
#define BASE_DIRECTORY_H

#include <sys/types.h>

#include "base/error.h"
#include "base/strings.h"

/* These return a descriptor that the caller closes, or -1 with errno. `root` is borrowed. */

/* Opens the directory `path` below `root` for *at() calls, through no link and no `..`. */
int directory_open_below(int root, const char *path);
/* Opens the directory that holds `path`, as `directory_open_below` would. */
int directory_open_parent(int root, const char *path);
/* Opens `path` as `directory_open_below` does, and makes missing directories with `mode`. */
int directory_make_below(int root, const char *path, mode_t mode);
/* Opens an absolute path, and fails if there is a link anywhere in it. */
int directory_open_real(const char *path);

/* Adds the sorted names in directory `name` below `root`, which may be AT_FDCWD. Keeps errno. */
bool directory_list(int root, const char *name, struct strings *names);
/* Lists as `directory_list` does, and adds to `others` the names that may not be regular files. */
bool directory_list_kinds(int root, const char *name, struct strings *names,
                          struct strings *others);
/* Adds the names of the directories in it, among others that the caller must pass over. */
bool directory_list_folders(int root, const char *name, struct strings *folders);
/* Makes `path` and its missing parents, for the owner alone. Follows links. */
bool directory_make_private(const char *path, struct error *error);
/* Removes a tree in which nothing else is at work, whatever its modes and depth. */
bool directory_remove_tree(int root, const char *name);
/* Opens and locks a directory, or returns -1 if another process holds it. Closing unlocks it. */
int directory_lock(int parent, const char *name);
/* Makes and locks a directory named `prefix` and a random suffix. The caller frees `*name`. */
int directory_claim(int parent, const char *prefix, char **name);
/* Makes `path` as `directory_make_private` does, and waits for its lock. */
int directory_await_lock(const char *path, struct error *error);

#endif
