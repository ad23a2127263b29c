/* Paths as text; nothing here touches the disk. The caller frees every `char *` result. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <stdbool.h>

/* Joins the two with a slash. If either is empty, the result is the other. */
char *path_join(const char *directory, const char *name);
/* Makes `path` absolute, from `base`. A leading `~` means `home`, unless that is NULL. */
char *path_expand(const char *path, const char *base, const char *home);
/* Removes `.`, `..` and doubled slashes from an absolute path, as if there were no links. */
char *path_tidy(const char *path);
/* The parent of "/" is "/". */
char *path_parent(const char *path);

/* Returns the last name, which points into `path`. */
const char *path_name(const char *path);
/* Returns the part of `path` below `directory`: "" for the directory itself, NULL if outside. */
const char *path_below(const char *path, const char *directory);

/* Returns whether `path` is `directory` or lies below it. */
bool path_within(const char *path, const char *directory);
/* Returns whether `path` is relative, and free of `.`, `..` and empty names. */
bool path_is_plain(const char *path);
/* Orders paths so that all below a directory comes right after it. */
int path_compare(const char *left, const char *right);

#endif
