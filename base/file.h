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

struct file_attributes {
    mode_t mode;
    /* Lets the umask narrow `mode`, as for a file that is new. */
    bool use_umask;
    /* Whose owner and group to keep where that is permitted; may be NULL. */
    const struct stat *previous;
};

/* Writes a new file's content and attributes to the disk. False with errno on failure. */
bool file_fill(int fd, const struct buffer *content, const struct file_attributes *attributes);
/* Readers see the old content or the new, never a part, even after a crash. */
bool file_replace_at(int directory, const char *name, const struct buffer *content,
                     const struct file_attributes *attributes, struct error *error);
/* The same for a file that only its owner may read. A link is followed, not replaced. */
bool file_replace_private(const char *path, const struct buffer *content, struct error *error);
/* These two take an absolute path, and follow no link anywhere in it. They keep errno. */
bool file_read_real(const char *path, size_t limit, struct buffer *out, struct error *error);
/* Makes a new file and its missing directories. It is neither atomic nor synced. */
bool file_create_real(const char *path, mode_t mode, const struct buffer *content,
                      struct error *error);
/* The same for `name` in `directory`, with a text that is given a final newline. */
bool file_create_lines(const char *directory, const char *name, mode_t mode, const char *text,
                       struct error *error);

#endif
