/* One call of the `task` tool: a worktree, a sub-agent in it, and then the integration. */
#ifndef AGENT_TASKS_TASK_H
#define AGENT_TASKS_TASK_H

#include "agent/tasks/state.h"

/* Passes a change of the config's policy on to the sub-agents. */
void tasks_apply_policy(const struct tasks *tasks);

/* These three are the `start`, `cancel` and `release` of the tool. */
enum tool_progress task_start(struct tool_use *use, struct error *error);
void task_cancel(void *state);
void task_release(void *state);

#endif
