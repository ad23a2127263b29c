/* Recognises a moved file by its inode, without reading it. */
#ifndef WORKTREE_MOVES_H
#define WORKTREE_MOVES_H

#include "worktree/manifest.h"

/* The borrowed entries of files that are no longer at their paths, in the order of their inodes. */
struct moves {
    const struct entry **gone;
    size_t count;
};

/* Fills the zeroed `moves`, which borrows from `before`. */
void moves_open(struct moves *moves, const struct manifest *before, const struct manifest *now);
/* Returns whether `entry` seems to be one of those files in a new place. */
bool moves_include(const struct moves *moves, const struct entry *entry);
void moves_release(struct moves *moves);

#endif
