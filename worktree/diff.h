/* The difference between two texts, for a person to read. */
#ifndef WORKTREE_DIFF_H
#define WORKTREE_DIFF_H

#include "base/buffer.h"
#include "base/error.h"

/* Appends unified hunks, without file headers. Starts libgit2, so it belongs in a worker. */
bool diff_texts(const struct buffer *before, const struct buffer *after, struct buffer *hunks,
                struct error *error);
/*
 * Returns for each line of `after` the line of `before` that it repeats, replaces or follows,
 * counting from 0, or NULL. `count` is how many lines `after` has. The caller frees the result.
 */
size_t *diff_pair_lines(const struct buffer *before, const struct buffer *after, size_t count,
                        struct error *error);

#endif
