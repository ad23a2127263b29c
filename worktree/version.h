/* The whole state of one path: a file, a link, or nothing. */
#ifndef WORKTREE_VERSION_H
#define WORKTREE_VERSION_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "worktree/extent.h"

#define MAX_VERSION (512 * MIB)
/* Content beyond this size is large. Each takes a descriptor, so a set of changes has few. */
#define MAX_HELD (16 * MIB)

struct version {
    /* S_IFREG with the permissions, S_IFLNK, or 0 for nothing. */
    mode_t mode;
    /* The content, or the link's text. */
    struct buffer bytes;
    /* Large content that has stayed on disk, or NULL. With it, `bytes` is empty. */
    struct extent *large;
};

/* `path` lies below the descriptor `root`, and no link on the way is ever followed. */

/* Fills the zeroed `version`. A directory, and whatever is behind a link, reads as nothing. */
bool version_read(struct version *version, int root, const char *path, struct error *error);
/* Reads as `version_read` does, but leaves large content on disk. */
bool version_open(struct version *version, int root, const char *path, struct error *error);
/*
 * Writes the version atomically, and makes missing directories. Writing nothing removes the path
 * and the directories left empty, except `in_use`, which may be NULL.
 */
bool version_write(const struct version *version, int root, const char *path, const char *in_use,
                   struct error *error);

/* These are the steps of `version_write` for a file or link, so that many can share one sync. */

/* Writes the version beside `path`. Without `sync`, `version_sync_staged` must follow. */
bool version_stage(const struct version *version, int root, const char *path, bool sync,
                   struct error *error);
/* Stages for `path` a hard link to what is staged for `staged`. Returns whether it could. */
bool version_stage_link(int root, const char *staged, const char *path);
/* Syncs the file system of `path`, unless that is `*synced`, which it then becomes. */
bool version_sync_staged(int root, const char *path, dev_t *synced, struct error *error);
/* Puts what was staged in the place of `path`. */
bool version_place(int root, const char *path, struct error *error);
/* Removes what was staged for `path` and never placed. */
void version_clean_up(int root, const char *path);

/* Returns the part of an st_mode that a version keeps. */
mode_t version_mode(mode_t mode);
size_t version_length(const struct version *version);
/* Brings large content into `bytes`. `path` is only for the message. */
bool version_load(struct version *version, const char *path, struct error *error);
/* Appends the content to the borrowed `fd`. `path` is only for the message. */
bool version_copy_to(const struct version *version, int fd, const char *path, struct error *error);
/* Large content that can no longer be read equals nothing. */
bool version_same_content(const struct version *left, const struct version *right);
bool version_equal(const struct version *left, const struct version *right);
/* Returns whether `path` can be read, and is in that state. */
bool version_is_at(const struct version *version, int root, const char *path);
/* Moves the version out, and leaves `*version` zeroed. */
struct version version_take(struct version *version);
void version_release(struct version *version);

#endif
