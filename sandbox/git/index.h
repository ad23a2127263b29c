/* Reads git's index, in versions 2 to 4, for its paths only. */
#ifndef SANDBOX_GIT_INDEX_H
#define SANDBOX_GIT_INDEX_H

#include <stdbool.h>
#include <stddef.h>

#include "base/strings.h"

/*
 * Returns whether the index in `git_dir` lists `path` or something below it. `hash_size` is 20 or
 * 32. Whatever cannot be read, a split index's shared part included, counts as not tracked.
 */
bool git_index_tracks(const char *git_dir, size_t hash_size, const char *path);
/* Adds every path in the index, as far as `git_index_tracks` could read it. */
void git_index_list(const char *git_dir, size_t hash_size, struct strings *names);

#endif
