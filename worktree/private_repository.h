/*
 * A repository of a worktree's own, which borrows the objects and settings of the project's.
 *
 * Unlike one from `git worktree add`, it writes nothing into the project's `.git`. So tasks take no
 * lock of git's, leave no record there, and can stage files without any mount over that directory.
 *
 * The project may have a split or version 4 index, one without a checksum, or worktreeConfig.
 */
#ifndef WORKTREE_PRIVATE_REPOSITORY_H
#define WORKTREE_PRIVATE_REPOSITORY_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"
#include "sandbox/git/layout.h"

/* Everything is borrowed. */
struct private_repository {
    const struct git_layout *source;
    const char *commit;
    /* Lines of "HASH NAME", as in packed-refs. */
    const struct buffer *references;
    /* More paths to ignore, or NULL. */
    const struct strings *ignored;
    /* The directory (history.h) to take the settings from, or NULL for the source itself. */
    const char *history;
};

/* Adds hooks that refuse a commit and a stash, which could take work out of the working tree. */
bool private_repository_add_hooks(const char *git_dir, const char *who, struct error *error);
/* Makes `tree`/.git, without an index. */
bool private_repository_make(const struct private_repository *repository, const char *tree,
                             struct error *error);
/* Makes the repository in `tree` borrow the objects of its history, and no longer the source's. */
bool private_repository_detach(const struct private_repository *repository, const char *tree,
                               struct error *error);

#endif
