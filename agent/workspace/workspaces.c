#include "agent/workspace/workspaces.h"

#include "agent/workspace/local.h"
#include "agent/workspace/pod.h"

void workspaces_open(struct workspaces *workspaces, const struct context *context)
{
    workspaces->local = local_workspace_new(context->host, context->sandbox);
    workspaces->remote = pod_workspace_new(context);
}

void workspaces_release(struct workspaces *workspaces)
{
    workspaces->remote->free(workspaces->remote);
    workspaces->local->free(workspaces->local);
}

struct workspace *workspace_of(const struct context *context)
{
    return workspace_is_remote(sandbox_policy(context->sandbox)) ? context->workspaces->remote
                                                                 : context->workspaces->local;
}

struct workspace *workspace_to_finish(const struct context *context)
{
    struct workspace *remote = context->workspaces->remote;
    return remote->is_dirty ? remote : workspace_of(context);
}
