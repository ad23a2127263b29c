/* One call of the `task` tool: a worktree, a sub-agent in it, and then the integration. */
#ifndef AGENT_TASKS_TASK_H
#define AGENT_TASKS_TASK_H

#include "agent/tool_api/tool.h"

/* An agent's tasks that are under way. Zeroed, there are none. */
struct tasks {
    struct task *first;
};

/* Call it after the config's policy changed. */
void tasks_apply_policy(const struct tasks *tasks);

#endif
