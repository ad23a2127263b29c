/* The state of a task, which task.c and merging.c share. */
#ifndef AGENT_TASKS_STATE_H
#define AGENT_TASKS_STATE_H

#include "agent/context/question.h"
#include "agent/merge/offer.h"
#include "agent/session/session.h"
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
    /* The sub-agent, which is NULL unless the task is working. */
    struct session *session;

    /* What the parent's model is told: the sub-agent's answer, and then what dgc adds. */
    struct buffer report;
    /* Why the task's work is not to be applied, or NULL. */
    char *failure;
    struct offer offer;
};

/* An agent's tasks that are under way. A zeroed list is empty. */
struct tasks {
    struct task *first;
};

#endif
