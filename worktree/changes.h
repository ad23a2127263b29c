/* A set of paths, each with its state before and after. */
#ifndef WORKTREE_CHANGES_H
#define WORKTREE_CHANGES_H

#include "worktree/version.h"

/* A change owns its path and both versions. */
struct change {
    char *path;
    struct version before;
    struct version after;
    /* The static name of the program that obeys the file without asking, or NULL. */
    const char *obeyed_by;
};

struct changes {
    struct change *items;
    size_t count;
    size_t bytes;
};

/* Takes both versions, and adds nothing if they are equal. Fails beyond 2 GiB in all. */
bool changes_add(struct changes *changes, const char *path, struct version *before,
                 struct version *after, struct error *error);
/* Appends a line such as "changed src/a.c" for the first `limit`, and a count of the rest. */
void changes_list(const struct changes *changes, size_t limit, struct buffer *out);
/* Appends a file's name with its newlines escaped, so that it cannot start a line of its own. */
void changes_add_name(struct buffer *out, const char *path);
/*
 * Appends for each a line that starts with "=== ", and its unified hunks. The files that other
 * programs obey come first. Starts libgit2.
 */
bool changes_write_diff(const struct changes *changes, struct buffer *out, struct error *error);

/*
 * Replaces the versions before with those after, and stops at a file that is no longer as before.
 * `root` and `in_use` are as for `version_write`.
 */
bool changes_apply(const struct changes *changes, int root, const char *in_use,
                   struct error *error);
/* Writes the versions after, or those before, into a directory of dgc's own that it makes. */
bool changes_write(const struct changes *changes, const char *directory, bool after,
                   struct error *error);

/* Saves the changes to a file, atomically and synced. Only one process may do so at a time. */
bool changes_save(const struct changes *changes, const char *file, struct error *error);
/* Large content stays in the file, which may be removed meanwhile. */
bool changes_load(struct changes *changes, const char *file, struct error *error);
void changes_release(struct changes *changes);

#endif
