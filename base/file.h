/* Examining and reading files. `directory` is a borrowed descriptor, or AT_FDCWD. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

/* What a read depends on. Each covers the way to the entry, and the entry's type, mode and inode.
 */
enum read_kind {
    READ_ENTRY = 0,
    /* A link at the end is followed. */
    READ_TARGET = 1,
    /* A file's bytes or a directory's names count, and so do the times that change with them. */
    READ_CONTENT = 2,
    /* The result may differ next time although no file has changed. */
    READ_UNSTABLE = 4,
    /* Of a directory's names, only those of directories count. */
    READ_SUBDIRECTORIES = 8,
};

typedef void read_observer(void *data, int directory, const char *name, unsigned kind);

/* Has `observer`, unless that is NULL, called before each read that base/ makes. */
void file_observe_reads(read_observer *observer, void *data);
/* Tells the observer of a read that is about to be made in another way. Keeps errno. */
void file_note_read(int directory, const char *name, unsigned kind);
/* Tells it of a read that has failed with errno, which may be for a passing reason. */
void file_note_failure(void);

/* Returns whether an errno value says that a path names nothing. */
bool file_is_missing(int error_number);
/* Returns the st_mode of `path`, without following a link, or 0 if it cannot be examined. */
mode_t file_mode(const char *path);
/* These two are `lstat` and `stat`, and return false with errno. */
bool file_status(int directory, const char *name, struct stat *status);
bool file_target_status(const char *path, struct stat *status);
/* Returns whether `path` is a directory or a link to one. */
bool file_is_directory(const char *path);
/* Returns a link's text, which the caller frees, or NULL with errno. */
char *file_link_target(int directory, const char *name);

/* Appends a regular file of at most `limit` bytes. Never blocks on a FIFO. Keeps errno. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
/* Reads as `file_read` does, but refuses a symbolic link. */
bool file_read_at(int directory, const char *name, size_t limit, struct buffer *out,
                  struct error *error);
/* Returns a short file's text without surrounding blanks, or NULL. The caller frees it. */
char *file_read_trimmed(const char *path);

/* Writes every byte, waiting even on a non-blocking descriptor. Returns false with errno. */
bool fd_write_all(int fd, const void *bytes, size_t length);
/* Blocks until `length` bytes have come. Returns false on an error or an early end. */
bool fd_read_all(int fd, void *bytes, size_t length);

#endif
