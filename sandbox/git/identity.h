/* Carries the user's git identity and harmless settings into the private home. */
#ifndef SANDBOX_GIT_IDENTITY_H
#define SANDBOX_GIT_IDENTITY_H

#include "sandbox/host.h"

/* Writes .gitconfig, and git's ignore and attributes files, below the new directory `home`. */
bool git_identity_install(const struct host *host, int home, struct error *error);

#endif
