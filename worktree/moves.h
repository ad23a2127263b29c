/* Recognises a moved file by its inode, without reading it. */
#ifndef WORKTREE_MOVES_H
#define WORKTREE_MOVES_H

#include "worktree/manifest.h"

/* The files that are no longer at their paths, in the order of their inodes. Borrowed. */
struct moves {
    const struct entry **gone;
    size_t count;
};

/* `moves` starts zeroed, and borrows from `before`. */
void moves_open(struct moves *moves, const struct manifest *before, const struct manifest *now);
/* True when `entry` seems to be one of them, in a new place. */
bool moves_explain(const struct moves *moves, const struct entry *entry);
void moves_release(struct moves *moves);

#endif
