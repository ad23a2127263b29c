/* Changes a config file under the lock that git itself takes for it. */
#ifndef SANDBOX_GIT_LOCK_H
#define SANDBOX_GIT_LOCK_H

#include "base/buffer.h"
#include "base/error.h"

/* A zeroed lock is not held, and is safe to release. */
struct git_lock {
    /* The lock file's name in `directory`, which is borrowed. */
    char *name;
    int directory;
};

/* Locks `file` in `directory`. It waits a fifth of a second for a git that is at work. */
bool git_lock_take(struct git_lock *lock, int directory, const char *file, struct error *error);
/*
 * Writes `text` into the existing `file`. Git would rename a new file over it, but that takes away
 * the mount that keeps it from commands, in every boundary.
 */
bool git_lock_rewrite(const struct git_lock *lock, const char *file, const struct buffer *text,
                      struct error *error);
void git_lock_release(struct git_lock *lock);

#endif
