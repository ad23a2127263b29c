/*
 * A folder that a turn made, filled and ignored, and whose files are too many to record, such as a
 * node_modules. It is shown in one line, and its files are saved only when it is taken back.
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
/* Scans it into the zeroed `files`. Fails if it is gone, or has become a link. */
bool bulk_list(const struct bulk *bulk, struct manifest *files);
/*
 * Returns whether each of its files was written between these two times. Any other file was moved
 * there or edited since.
 */
bool bulk_is_from(const struct manifest *files, int64_t start_ns, int64_t end_ns);

#endif
