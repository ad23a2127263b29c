/* Walks a tree on this machine by descriptor, following no link. */
#ifndef AGENT_WORKSPACE_WALK_H
#define AGENT_WORKSPACE_WALK_H

#include "agent/workspace/workspace.h"
#include "sandbox/plan/plan.h"

bool walk_local(const struct plan *plan, const struct place *place, file_visitor *visit, void *data,
                struct error *error);

#endif
