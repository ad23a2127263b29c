/* The workspace of this machine's own files, as the sandbox's plan sees them. */
#ifndef AGENT_WORKSPACE_LOCAL_H
#define AGENT_WORKSPACE_LOCAL_H

#include "agent/workspace/workspace.h"
#include "sandbox/sandbox.h"

/* Borrows both arguments. The caller frees the result with its `free`. */
struct workspace *local_workspace_new(const struct host *host, struct sandbox *sandbox);

#endif
