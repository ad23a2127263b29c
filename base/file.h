/* Whole files. `directory` is a descriptor or AT_FDCWD, and is borrowed. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

/* True for the errno values which say that a path names nothing. */
bool file_is_missing(int error_number);
/* The st_mode of `path` itself, a link included; 0 when it cannot be examined. */
mode_t file_mode(const char *path);
/* Follows links. */
bool file_is_directory(const char *path);
/* NULL, with errno, on failure. The caller frees the result. */
char *file_link_target(int directory, const char *name);

/* Appends a regular file of at most `limit` bytes. Never blocks on a FIFO. Keeps errno. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
/* The same, but refuses a symbolic link. */
bool file_read_at(int directory, const char *name, size_t limit, struct buffer *out,
                  struct error *error);
/* A short file without its surrounding blanks, or NULL. The caller frees it. */
char *file_read_trimmed(const char *path);

/* Waits when the descriptor is full, even a non-blocking one. False with errno on failure. */
bool fd_write_all(int fd, const void *bytes, size_t length);
/* Blocks until `length` bytes came. False on an error or an early end. */
bool fd_read_all(int fd, void *bytes, size_t length);

#endif
