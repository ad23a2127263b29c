/* What a tree held at one moment, as far as stat() tells. */
#ifndef WORKTREE_MANIFEST_H
#define WORKTREE_MANIFEST_H

#include <stdint.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"
#include "base/strings.h"

/* An entry owns its text. */
struct entry {
    /* The path is relative to the top of the tree. */
    char *path;
    /*
     * The mode of a file or a link; or S_IFDIR for a directory that could not be read; or 0 for a
     * path that was left out with all below it. If that has a size, it is a bulk folder (bulk.h)
     * with so many files.
     */
    mode_t mode;
    int64_t size;
    int64_t modified_ns;
    int64_t changed_ns;
    uint64_t inode;
    /* The hash of the content in an object store, or NULL. */
    char *hash;
};

/* The entries are in the order of `path_compare`. */
struct manifest {
    struct entry *entries;
    size_t count;
    int64_t taken_ns;
    /* The ignore rules of that moment, or NULL: for the path of each source, its lines. */
    json_t *rules;
    /* The folders that were entered, each with only its path and mode, or NULL if none are known.
     */
    struct manifest *folders;
};

/* Returns an entry without a hash, which has a copy of `path`. */
struct entry entry_of(const char *path, const struct stat *status);
/* Sets the manifest's time to the present. */
void manifest_stamp(struct manifest *manifest);
/* Returns the list of folders, borrowed, and starts one if there is none. */
struct manifest *manifest_folders(struct manifest *manifest);
/* Adds the entry and takes its text. Unless it comes in order, `manifest_sort` must follow. */
void manifest_add(struct manifest *manifest, struct entry entry);
/* Adds as `manifest_add` does, but copies the path and leaves out the hash. */
void manifest_add_copy(struct manifest *manifest, const struct entry *entry);
/* Adds the paths as files of which nothing more is known, and sorts. */
void manifest_add_paths(struct manifest *manifest, const struct strings *paths);
void manifest_sort(struct manifest *manifest);

/* Returns the entry for `path`, borrowed, or NULL. `manifest` may be NULL. */
struct entry *manifest_find(const struct manifest *manifest, const char *path);
/* Returns whether a file or link is listed at or below `path`. */
bool manifest_holds(const struct manifest *manifest, const char *path);
/* Returns whether anything at all is listed at or below `path`. */
bool manifest_mentions(const struct manifest *manifest, const char *path);
/* Returns whether `path`, or a directory above it, was left out or could not be read. */
bool manifest_leaves_out(const struct manifest *manifest, const char *path);
/* Returns whether a file's time is surely from before the manifest was taken. */
bool manifest_predates(const struct manifest *manifest, int64_t time_ns);
/* Returns whether `now` surely has the content that the manifest's entry `then` had. */
bool manifest_is_unchanged(const struct manifest *manifest, const struct entry *then,
                           const struct entry *now);
bool manifest_same_folders(const struct manifest *one, const struct manifest *other);
bool entry_is_content(const struct entry *entry);
bool entry_is_bulk(const struct entry *entry);

bool manifest_save(const struct manifest *manifest, const char *file, struct error *error);
/* Loads a saved manifest into a zeroed one. */
bool manifest_load(struct manifest *manifest, const char *file, struct error *error);
/* Appends `path` to the list in `file`, for `manifest_add_noted`. A failure goes unreported. */
void manifest_note_path(int directory, const char *file, const char *path);
/* Adds the paths listed in `file` as `manifest_add_paths` does. A missing file has none. */
void manifest_add_noted(struct manifest *manifest, const char *file);
void manifest_release(struct manifest *manifest);

#endif
