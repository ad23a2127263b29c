/*
 * Tells source from binary data, for a diff. A NUL byte does not decide that, since most languages
 * allow one in a comment or a string.
 */
#ifndef WORKTREE_READABLE_H
#define WORKTREE_READABLE_H

#include <stdbool.h>

#include "base/buffer.h"

/* Returns whether `bytes`, which are all or a part of the file at `path`, are shown as lines. */
bool readable_is_text(const char *path, const struct buffer *bytes);
/* Appends the bytes with "␀" for a NUL, and one such as "␀×20" for a run of them. */
void readable_add_marked(struct buffer *out, const struct buffer *bytes);
/* Appends the file's text, decoded and marked. Returns false, and adds nothing, for binary data. */
bool readable_decode(const char *path, const struct buffer *bytes, struct buffer *text);

#endif
