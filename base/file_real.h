/*
 * Files at a real path: one that is absolute and has no link anywhere in it. These functions fail
 * rather than follow a link that a command may have planted, and they keep errno.
 */
#ifndef BASE_FILE_REAL_H
#define BASE_FILE_REAL_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Appends a regular file of at most `limit` bytes. */
bool file_read_real(const char *path, size_t limit, struct buffer *out, struct error *error);
/* Makes a new file and its missing directories. It is neither atomic nor synced. */
bool file_create_real(const char *path, mode_t mode, const struct buffer *content,
                      struct error *error);
/* Makes `name` in `directory` as `file_create_real` does, and ends `text` with a newline. */
bool file_create_lines(const char *directory, const char *name, mode_t mode, const char *text,
                       struct error *error);

#endif
