/*
 * Node looks for a package's imports from its real path, which for a sub-agent is in the parent's
 * node_modules. The links there lead to the parent's workspaces, which are hidden.
 */
#ifndef SANDBOX_PLANNING_WORKSPACE_LINKS_H
#define SANDBOX_PLANNING_WORKSPACE_LINKS_H

#include "sandbox/plan/plan.h"

/* Puts links to a sub-agent's own files around each node_modules that its parent shares. */
void workspace_links_add(struct plan *plan);

#endif
