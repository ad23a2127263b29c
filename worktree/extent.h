/* A run of bytes in an open file, which is read in parts so that it is never all in memory. */
#ifndef WORKTREE_EXTENT_H
#define WORKTREE_EXTENT_H

#include "base/file.h"

#define EXTENT_PART (256 * KIB)

struct extent;

/*
 * Returns a new reference to `length` bytes from `offset` on, or NULL with errno. It copies `fd`,
 * and `status` is that file's at the time that the bytes are wanted of.
 */
struct extent *extent_open(int fd, const struct stat *status, off_t offset, size_t length);
/* Returns another reference. Both this and `extent_drop` accept NULL. */
struct extent *extent_share(struct extent *extent);
void extent_drop(struct extent *extent);

size_t extent_length(const struct extent *extent);
/*
 * Appends `length` bytes from `start` on. Returns false with errno, which is ESTALE if the file has
 * changed since it was opened.
 */
bool extent_read(const struct extent *extent, size_t start, size_t length, struct buffer *out);

#endif
