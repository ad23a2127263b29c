/*
 * The paths that read sets rest on, as a tree of names with the kernel's watches on it. Each name
 * on the way to a file is watched in its directory, and the file itself by its inode, which tells
 * of a change through any other name. A watch is set before what it covers is read.
 */
#ifndef BASE_WATCH_TREE_H
#define BASE_WATCH_TREE_H

#include "base/read_set.h"

struct watch_tree;

/* Returns NULL where the system tells of no changes. The tree will set at most `limit` watches. */
struct watch_tree *watch_tree_open(size_t limit);
/* Expires every read set that rests on the tree. */
void watch_tree_close(struct watch_tree *tree);

/*
 * Makes `reads` rest on the absolute `path`, for a read of the `kind` that file.h describes. It
 * expires the read set if a change there could go untold.
 */
void watch_tree_add(struct watch_tree *tree, const char *path, unsigned kind,
                    struct read_set *reads);
/* Expires the read sets that rest on what has changed. Returns false if watches have run out. */
bool watch_tree_update(struct watch_tree *tree);

#endif
