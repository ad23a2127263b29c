/*
 * A folder that a turn made, filled and ignored, and whose files are too many to record, such as a
 * node_modules. It is shown in one line, and taken back whole.
 */
#ifndef WORKTREE_BULK_H
#define WORKTREE_BULK_H

#include "worktree/scan.h"

/* Everything is borrowed. `path` is relative to the project. */
struct bulk {
    const struct host *host;
    const struct strings *hidden;
    const char *path;
};

/* Appends a line that names the folder and its topmost files. */
void bulk_describe(const struct bulk *bulk, struct buffer *out);
/*
 * Returns whether each of its files was written between these two times. Any other file was moved
 * there or edited since, and so may be the only copy.
 */
bool bulk_is_from(const struct bulk *bulk, int64_t start_ns, int64_t end_ns);
/* Removes the folder through no link, but leaves hidden paths and each `.git` in it. */
bool bulk_remove(const struct bulk *bulk, struct error *error);

#endif
