/*
 * A guest has a system of its own, and the project at a fixed place. Plans, permissions and logs
 * keep the host's paths; these functions translate at the edges. Without a guest they change
 * nothing.
 */
#ifndef SANDBOX_GUEST_H
#define SANDBOX_GUEST_H

#include "base/buffer.h"
#include "sandbox/plan/plan.h"

/* Returns what commands call the host's absolute `path`. The caller frees it. */
char *guest_path(const struct policy *policy, const struct host *host, const char *path);
/* Returns the host's name for an absolute `path` in either spelling. The caller frees it. */
char *guest_host_path(const struct policy *policy, const struct host *host, const char *path);
/* Returns true when the host's `path`, in a command's words, is more likely the guest's own file.
 */
bool guest_owns(const struct plan *plan, const char *path);
/* Appends what a reader must know before any statement about the plan. */
void guest_add_preface(const struct plan *plan, struct buffer *out);

#endif
