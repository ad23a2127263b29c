/*
 * Keeps a running boundary's controls mounted. When the host replaces a file, as `git config`
 * does, the kernel drops every mount on the old one.
 */
#ifndef SANDBOX_BACKENDS_BWRAP_MOUNTS_H
#define SANDBOX_BACKENDS_BWRAP_MOUNTS_H

#include "sandbox/backends/backend.h"

/*
 * Returns whether the kernel lets the first `mounts_verify` mount the controls, before any command.
 * bubblewrap cannot mount a link, and fails if the host replaces a file at that moment.
 */
bool mounts_can_come_late(void);
/* Returns whether it also mounts this one of the paths, which costs far less than in bubblewrap. */
bool mounts_path_is_late(const struct plan *plan, const struct plan_rule *rule);
/* This is the backend's `verify`. */
bool mounts_verify(const struct plan *plan, struct inside inside, struct strings *restored,
                   struct error *error);

#endif
