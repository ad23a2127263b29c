/* The difference between two texts, for a person to read. */
#ifndef WORKTREE_DIFF_H
#define WORKTREE_DIFF_H

#include "base/buffer.h"
#include "base/error.h"

/* Appends unified hunks, without file headers. Starts libgit2, so it belongs in a worker. */
bool diff_texts(const struct buffer *before, const struct buffer *after, struct buffer *hunks,
                struct error *error);

#endif
