/*
 * Git writes its messages, its index and its logs through a symbolic link. With one of those, a
 * command would have the user's next commit write to any file of the host. A file that defines a
 * remote leads git elsewhere as well.
 */
#ifndef SANDBOX_PROTECT_GIT_LINKS_H
#define SANDBOX_PROTECT_GIT_LINKS_H

#include "sandbox/protect/inspection.h"

/* Sets aside each of those in `git_dir` that may have come there at the time `since` or later. */
void git_links_set_aside(struct inspection *inspection, const char *git_dir, struct timespec since);

#endif
