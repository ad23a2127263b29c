#include "agent/tasks/merging.h"

#include <string.h>

#include "agent/jobs/background.h"
#include "agent/merge/integration.h"
#include "base/excerpt.h"
#include "base/text.h"

static void integrate(struct task *task);

/* Starts the oldest queued merge, unless one is under way. The list has the newest task first. */
static void start_next(const struct tasks *tasks)
{
    struct task *oldest = NULL;
    for (struct task *task = tasks->first; task; task = task->next) {
        if (task->phase == TASK_INTEGRATING)
            return;
        if (task->phase == TASK_QUEUED)
            oldest = task;
    }
    if (oldest)
        integrate(oldest);
}

void task_queue_merge(struct task *task)
{
    task->phase = TASK_QUEUED;
    start_next(task->context->tasks);
}

void task_end(struct task *task, char *summary, bool failed)
{
    struct tool_use *use = task->use;
    task->phase = TASK_OVER;
    worktree_release(&task->worktree);
    buffer_add_text(&use->result.text, buffer_text(&task->report));
    use->result.summary = summary;
    use->result.failed = failed;
    start_next(task->context->tasks);
    use->finished(use->data);
}

/* The caller frees the result. */
static char *with_remarks(const char *summary, const struct proposal *proposal)
{
    AUTO_FREE char *remarks = text_trimmed(proposal->remarks);
    return *remarks ? xformat("%s. %s", summary, remarks) : xstrdup(summary);
}

static void keep(struct task *task, const char *why)
{
    const char *id = task->worktree.id;
    buffer_format(&task->report,
                  "Nothing was applied to the project: %s.\nThe work is kept as task %s, which the "
                  "user can see and apply with /tasks.\n",
                  why, id);
    if (task->offer.proposal) {
        const char *diff = proposal_read(task->offer.proposal).diff;
        AUTO(excerpt) excerpt = {.limit = MAX_TOOL_OUTPUT};
        excerpt_add(&excerpt, diff, strlen(diff));
        excerpt_write(&excerpt, &task->report);
    }
    task_end(task, xformat("not applied: %s; kept for /tasks as %s", why, id), true);
}

static void end_empty(struct task *task, const struct proposal *proposal)
{
    if (task->failure)
        buffer_format(&task->report, "The task did not finish: %s.\n", task->failure);
    buffer_format(&task->report, "It left nothing to change in the project.\n%s",
                  proposal->remarks);
    task_end(task, with_remarks(task->failure ? task->failure : "no changes", proposal),
             task->failure != NULL);
}

static void after_offer(void *data, enum offer_outcome outcome)
{
    struct task *task = data;
    const struct proposal proposal = proposal_read(task->offer.proposal);
    if (outcome == OFFER_KEPT) {
        keep(task, task->offer.refusal);
    } else if (outcome == OFFER_EMPTY) {
        end_empty(task, &proposal);
    } else {
        buffer_format(&task->report, "Applied to the project:\n%s%s", proposal.files,
                      proposal.remarks);
        buffer_add_text(&task->use->result.diff, proposal.diff);
        task_end(task, with_remarks("applied", &proposal), false);
    }
}

static void integrate(struct task *task)
{
    task->phase = TASK_INTEGRATING;
    task->offer = (struct offer){task->context,
                                 &task->worktree,
                                 task->label,
                                 "Its changes, into the project",
                                 .done = after_offer,
                                 .data = task,
                                 .refusal = xstrdup(task->failure)};
    offer_start(&task->offer);
}
