/* Atomic writes: a reader sees the old content or the new, never a part, even after a crash. */
#ifndef BASE_FILE_REPLACE_H
#define BASE_FILE_REPLACE_H

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"

struct file_attributes {
    mode_t mode;
    /* Lets the umask narrow `mode`, as for a file that is new. */
    bool use_umask;
    /* The file whose owner and group to keep, where that is permitted. It may be NULL. */
    const struct stat *previous;
    /* The caller of `file_fill` syncs the file itself. */
    bool skips_sync;
};

/* Gives the file the group and the owner of `previous`. Returns false unless it now has both. */
bool file_take_owner(int fd, const struct stat *previous);
/* Returns a new name for a file that is about to be renamed. The caller frees it. */
char *file_temporary_name(void);
/* Writes and syncs a new file, for the caller to rename. Returns false with errno on failure. */
bool file_fill(int fd, const struct buffer *content, const struct file_attributes *attributes);
/* Replaces or creates `name` in `directory`, a descriptor that it borrows. */
bool file_replace_at(int directory, const char *name, const struct buffer *content,
                     const struct file_attributes *attributes, struct error *error);
/* Replaces or creates a file that only its owner may read. A link is followed, not replaced. */
bool file_replace_private(const char *path, const struct buffer *content, struct error *error);

#endif
