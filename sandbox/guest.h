/*
 * A guest has a system of its own, and the project at a fixed place. Plans, permissions and logs
 * keep the host's paths; these translate at the edges. Without a guest they change nothing.
 */
#ifndef SANDBOX_GUEST_H
#define SANDBOX_GUEST_H

#include "base/buffer.h"
#include "sandbox/plan/plan.h"

/* Where commands find the project; NULL when that is where the host has it. Static. */
const char *guest_project(const struct policy *policy);
/* What commands call the host's absolute `path`. The caller frees it. */
char *guest_path(const struct policy *policy, const struct host *host, const char *path);
/* The host's name for an absolute `path` in either spelling. The caller frees it. */
char *guest_host_path(const struct policy *policy, const struct host *host, const char *path);
/* True when the host's `path`, in a command's words, is more likely the guest's own file. */
bool guest_owns(const struct plan *plan, const char *path);
/* Appends what a reader must know before any statement about the plan. */
void guest_add_preface(const struct plan *plan, struct buffer *out);

#endif
