/* libgit2 takes some milliseconds to start, so only the workers that need it start it. */
#ifndef WORKTREE_LIBRARY_H
#define WORKTREE_LIBRARY_H

#include "base/error.h"

/* Starts libgit2 without any config of the user or the system. It may be called again. */
bool library_start(struct error *error);
/* Sets the error to `what`, and libgit2's last message. Returns false. */
bool library_fail(struct error *error, const char *what);

#endif
