/* What a tree held at one moment, as far as stat() tells. */
#ifndef WORKTREE_MANIFEST_H
#define WORKTREE_MANIFEST_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

/* Owns its text. */
struct entry {
    /* From the top of the tree. */
    char *path;
    /* A file or a link. 0 is left out with all below it; S_IFDIR is a directory that is unreadable.
     */
    mode_t mode;
    int64_t size;
    int64_t modified_ns;
    int64_t changed_ns;
    uint64_t inode;
    /* The content's name in a store; or NULL. */
    char *hash;
};

/* In the order of `path_compare`. */
struct manifest {
    struct entry *entries;
    size_t count;
    int64_t taken_ns;
};

/* Takes the entry's text. Unless it comes in order, `manifest_sort` must follow. */
void manifest_add(struct manifest *manifest, struct entry entry);
/* The same, copying the path and leaving out the hash. */
void manifest_add_copy(struct manifest *manifest, const struct entry *entry);
/* Adds the paths as files of which nothing more is known, and sorts. */
void manifest_add_paths(struct manifest *manifest, const struct strings *paths);
void manifest_sort(struct manifest *manifest);

/* Borrowed; or NULL. */
struct entry *manifest_find(const struct manifest *manifest, const char *path);
/* True when a file or link is listed at or below `path`. */
bool manifest_holds(const struct manifest *manifest, const char *path);
/* True when nothing is known of `path`, because it or a directory above it was passed over. */
bool manifest_leaves_out(const struct manifest *manifest, const char *path);
/* True when a file's time is surely from before the manifest was taken. */
bool manifest_predates(const struct manifest *manifest, int64_t time_ns);
/* True when `now` surely has the content that the manifest's entry `then` had. */
bool manifest_vouches(const struct manifest *manifest, const struct entry *then,
                      const struct entry *now);
bool entry_is_content(const struct entry *entry);

bool manifest_save(const struct manifest *manifest, const char *file, struct error *error);
/* `manifest` starts zeroed. */
bool manifest_load(struct manifest *manifest, const char *file, struct error *error);
/* A list of paths that grows by appending, for `manifest_add_noted`. A failure loses the note. */
void manifest_note_path(int directory, const char *file, const char *path);
/* Adds them as `manifest_add_paths` does. A missing file has none. */
void manifest_add_noted(struct manifest *manifest, const char *file);
void manifest_release(struct manifest *manifest);

#endif
