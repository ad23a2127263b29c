/* Paths as text; nothing here touches the disk. The caller frees every `char *` result. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <stdbool.h>

/* If either is empty, the result is the other. */
char *path_join(const char *directory, const char *name);
/* `path` made absolute: a leading `~` means `home`, and a relative one starts at `base`. */
char *path_expand(const char *path, const char *base, const char *home);
/* An absolute path without `.`, `..` and doubled slashes, as if there were no links. */
char *path_tidy(const char *path);
/* The parent of "/" is "/". */
char *path_parent(const char *path);

/* These two point into `path`. */
const char *path_name(const char *path);
/* The part of `path` below `directory`: "" for the directory itself, NULL when it lies outside. */
const char *path_below(const char *path, const char *directory);

/* True for `directory` itself too. */
bool path_within(const char *path, const char *directory);
/* Relative, and without `.`, `..` or an empty name. */
bool path_is_plain(const char *path);
/* Orders paths so that all below a directory comes right after it. */
int path_compare(const char *left, const char *right);

#endif
