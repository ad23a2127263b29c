/* An agent's workspaces, and the choice between them, which follows the sandbox's policy. */
#ifndef AGENT_WORKSPACE_WORKSPACES_H
#define AGENT_WORKSPACE_WORKSPACES_H

#include "agent/context/context.h"
#include "agent/workspace/workspace.h"

struct workspaces {
    /* This one is always on the host, for the files that the user names or that dgc reads
     * itself. */
    struct workspace *local;
    struct workspace *remote;
};

/* Borrows `context`, which must already have its sandbox. */
void workspaces_open(struct workspaces *workspaces, const struct context *context);
/* Rescues what has not reached the project, so call it while the sandbox is still there. */
void workspaces_release(struct workspaces *workspaces);

/* Returns the workspace that tools and commands work in now, borrowed. */
struct workspace *workspace_of(const struct context *context);
/* Returns the workspace that the end of a turn must finish, borrowed. After a change of the policy,
 * that can be the one which was left. */
struct workspace *workspace_to_finish(const struct context *context);

#endif
