/* Carries the user's git identity and harmless settings into the private home. */
#ifndef SANDBOX_PLANNING_GIT_IDENTITY_H
#define SANDBOX_PLANNING_GIT_IDENTITY_H

#include "sandbox/host.h"

/* Writes .gitconfig, and git's ignore and attributes files, below the new directory `home`.
 * Git is also told to ignore the paths in `hidden`, over which `git add -A` would fail. */
bool git_identity_install(const struct host *host, const struct strings *hidden, int home,
                          struct error *error);

#endif
