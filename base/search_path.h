/*
 * Looks up the programs that dgc runs unconfined. A command must not be able to choose such a
 * program, so the search leaves out every place that commands can write.
 */
#ifndef BASE_SEARCH_PATH_H
#define BASE_SEARCH_PATH_H

#include "base/strings.h"

/* The places that commands can write. Every member is borrowed, and may be NULL. */
struct writable_places {
    /* Real paths, each of which counts with all that is below it. */
    const struct strings *roots;
    /* Returns true for any other absolute path that a command could replace. */
    bool (*covers)(const void *data, const char *path);
    const void *data;
};

/* Returns false if `path` is relative, cannot be examined, or leads to or through `writable`. */
bool search_path_trusts(const char *path, const struct writable_places *writable);

/*
 * Returns the trusted directories of `list`, which has the form of PATH and may be NULL. The caller
 * frees the result. It may be empty, and an empty PATH means the working directory to execvp.
 */
char *search_path_filter(const char *list, const struct writable_places *writable);

/*
 * Returns the first executable file called `name` that is trusted, in a trusted directory of
 * `list`, or NULL if there is none. `list` may be NULL. The caller frees the result.
 */
char *search_path_find(const char *list, const char *name, const struct writable_places *writable);

#endif
