/* libgit2, which takes some milliseconds to start, and so is started only in workers that need it.
 */
#ifndef WORKTREE_LIBRARY_H
#define WORKTREE_LIBRARY_H

#include "base/error.h"

/* May be called again. It reads no config of the user or the system. */
bool library_start(struct error *error);
/* Sets the error to `what`, and libgit2's last message. Returns false. */
bool library_fail(struct error *error, const char *what);

#endif
