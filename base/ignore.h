/* Loads and matches the patterns of .gitignore and of files like it. */
#ifndef BASE_IGNORE_H
#define BASE_IGNORE_H

#include "base/buffer.h"
#include "base/strings.h"

/* The patterns that apply from one directory down. */
struct ignore {
    /* The patterns of the directory above, which these outrank. Borrowed, and NULL at the top. */
    const struct ignore *outer;
    /* The patterns are relative to this directory, which is borrowed. */
    const char *directory;
    struct strings patterns;
};

enum ignore_files {
    IGNORE_AS_GIT,
    /* A search heeds `.ignore` too, as ripgrep does. */
    IGNORE_AS_SEARCH,
};

/* Appends the content of the file at `path`. Returns false if it cannot be read within `limit`. */
typedef bool ignore_reader(const void *source, const char *path, size_t limit, struct buffer *out);

/* Adds the patterns of the file at `path`. A file that cannot be read has none. */
void ignore_load_file(struct ignore *ignore, const char *path, ignore_reader *read,
                      const void *source);
/* Adds the patterns of the ignore files in `ignore->directory`. */
void ignore_load(struct ignore *ignore, enum ignore_files files, ignore_reader *read,
                 const void *source);
/* Does as `ignore_load` through a borrowed descriptor of that directory, and follows no link. */
void ignore_load_at(struct ignore *ignore, enum ignore_files files, int directory);

/* Returns whether `path`, which must lie below `ignore->directory`, is ignored. */
bool ignore_matches(const struct ignore *ignore, const char *path, bool is_directory);
void ignore_release(struct ignore *ignore);

#endif
