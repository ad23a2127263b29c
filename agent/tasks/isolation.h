/* The host and the policy that a sub-agent works under: its parent's, moved to its worktree. */
#ifndef AGENT_TASKS_ISOLATION_H
#define AGENT_TASKS_ISOLATION_H

#include "sandbox/policy.h"
#include "worktree/origin.h"
#include "worktree/worktree.h"

/* `host` starts zeroed, and borrows `parent`. */
void isolation_make_host(struct host *host, const struct host *parent, const struct origin *origin,
                         const struct worktree *worktree);
/* `policy` starts zeroed. */
void isolation_make_policy(struct policy *policy, const struct policy *parents,
                           const struct host *parent);

#endif
