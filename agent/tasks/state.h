/* What the two halves of a task share. Internal to them. */
#ifndef AGENT_TASKS_STATE_H
#define AGENT_TASKS_STATE_H

#include "agent/context/question.h"
#include "agent/merge/offer.h"
#include "agent/tasks/task.h"
#include "base/worker.h"
#include "config/connection.h"
#include "worktree/origin.h"
#include "worktree/worktree.h"

enum task_phase {
    TASK_CREATING,
    TASK_WORKING,
    /* One task at a time is merged, shown and applied, so each sees the one before. */
    TASK_QUEUED,
    TASK_INTEGRATING,
    TASK_OVER,
};

struct task {
    struct task *next;
    struct tool_use *use;
    const struct context *context;
    enum task_phase phase;
    char *label;
    struct origin origin;
    struct worktree worktree;
    struct worker worker;
    struct watch step;

    struct host host;
    struct endpoint endpoint;
    /* NULL unless it is working. */
    struct agent *agent;

    /* For the parent's model: the sub-agent's answer, and then what dgc adds. */
    struct buffer report;
    /* Why its work is not to be applied; or NULL. */
    char *failure;
    struct offer offer;
};

/* landing.c: integrates the work when its turn comes, and ends the call. */
void task_land(struct task *task);
/* Ends the call. Takes `summary`. */
void task_end(struct task *task, char *summary, bool failed);

#endif
