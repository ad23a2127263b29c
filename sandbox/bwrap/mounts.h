/*
 * Keeps a running boundary's controls mounted. When the host replaces a file, as `git config`
 * does, the kernel drops every mount on the old one.
 */
#ifndef SANDBOX_BWRAP_MOUNTS_H
#define SANDBOX_BWRAP_MOUNTS_H

#include "sandbox/backend.h"

/* The backend's `verify`. */
bool mounts_verify(const struct plan *plan, struct inside inside, struct strings *restored,
                   struct error *error);

#endif
