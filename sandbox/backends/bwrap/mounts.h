/*
 * Keeps a running boundary's controls mounted. When the host replaces a file, as `git config`
 * does, the kernel drops every mount on the old one.
 */
#ifndef SANDBOX_BACKENDS_BWRAP_MOUNTS_H
#define SANDBOX_BACKENDS_BWRAP_MOUNTS_H

#include "sandbox/backends/backend.h"

/*
 * bubblewrap's time grows with the square of its mounts. When this is true, the controls that bind
 * are left out of its arguments, and the first `mounts_verify` adds them, before any command.
 */
bool mounts_come_late(const struct plan *plan);
/* This is the backend's `verify`. */
bool mounts_verify(const struct plan *plan, struct inside inside, struct strings *restored,
                   struct error *error);

#endif
