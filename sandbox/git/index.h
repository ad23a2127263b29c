/* Reads git's index, in versions 2 to 4. */
#ifndef SANDBOX_GIT_INDEX_H
#define SANDBOX_GIT_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "base/strings.h"

/*
 * Returns whether the index in `git_dir` lists `path` or something below it. `hash_size` is 20 or
 * 32. Whatever cannot be read, a split index's shared part included, counts as not tracked.
 */
bool git_index_tracks(const char *git_dir, size_t hash_size, const char *path);
/* Returns the name of the blob that is listed for the file `path`, or NULL. The caller frees it. */
char *git_index_find_file(const char *git_dir, size_t hash_size, const char *path, mode_t *mode);

/* The places where git would enter another repository, relative to the working tree. */
struct git_links {
    struct strings gitlinks;
    /* The directories of a sparse index, anywhere below which there may be a gitlink. */
    struct strings sparse;
    /* Every path in the index and in its shared part, sorted. */
    struct strings paths;
    /* The absolute path of a split index's shared part, or NULL. */
    char *shared;
};

enum git_index_state {
    /* The links are complete. A missing index has none. */
    GIT_INDEX_READ,
    /* The file is unreadable, over 512 MiB or of another format, so a gitlink may be anywhere. */
    GIT_INDEX_UNKNOWN,
    /* Git writes no such index, and may find in it a gitlink that leads out of the tree. */
    GIT_INDEX_FORGED,
};

enum git_index_state git_index_find_links(const char *git_dir, size_t hash_size,
                                          struct git_links *links);
/* Returns whether the index lists `path` or something below it. */
bool git_links_track(const struct git_links *links, const char *path);
void git_links_release(struct git_links *links);

#endif
