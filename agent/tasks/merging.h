/* The end of a task: its changes are applied whole, or its worktree is kept. */
#ifndef AGENT_TASKS_MERGING_H
#define AGENT_TASKS_MERGING_H

#include "agent/tasks/state.h"

/* Merges the work once the tasks before it are done, and then ends the call. */
void task_queue_merge(struct task *task);
/* Ends the call. Takes `summary`. */
void task_end(struct task *task, char *summary, bool failed);

#endif
