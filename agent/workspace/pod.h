/* The workspace in a pod. The pod can lie about its files, so what guards the project is the
 * merge. */
#ifndef AGENT_WORKSPACE_POD_H
#define AGENT_WORKSPACE_POD_H

#include "agent/context/context.h"
#include "agent/workspace/workspace.h"

/* Borrows `context`. The caller frees the result with its `free`. */
struct workspace *pod_workspace_new(const struct context *context);

#endif
