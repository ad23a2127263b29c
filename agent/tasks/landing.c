/* The end of a task: its changes are applied whole, or its worktree is kept. */
#include <string.h>

#include "agent/background.h"
#include "agent/tasks/integration.h"
#include "agent/tasks/state.h"
#include "base/excerpt.h"
#include "base/text.h"

enum {
    MAX_ATTEMPTS = 4
};

static void integrate(struct task *task);

/* The list has the newest first. */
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

void task_land(struct task *task)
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

/* The caller frees it. */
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
    if (task->proposal) {
        const char *diff = proposal_read(task->proposal).diff;
        AUTO(excerpt) excerpt = {.limit = MAX_TOOL_OUTPUT};
        excerpt_add(&excerpt, diff, strlen(diff));
        excerpt_write(&excerpt, &task->report);
    }
    task_end(task, xformat("not applied: %s; kept for /tasks as %s", why, id), true);
}

static json_t *apply(void *data, struct error *error)
{
    const struct task *task = data;
    return integration_apply(task->context, &task->worktree, error);
}

static void after_apply(void *data, json_t *applied, const char *failure)
{
    struct task *task = data;
    const struct proposal proposal = proposal_read(task->proposal);
    if (failure) {
        keep(task, failure);
    } else if (json_is_true(applied)) {
        buffer_format(&task->report, "Applied to the project:\n%s%s", proposal.files,
                      proposal.remarks);
        buffer_add_text(&task->use->result.diff, proposal.diff);
        task_end(task, with_remarks("applied", &proposal), false);
    } else if (task->attempts < MAX_ATTEMPTS) {
        integrate(task);
    } else {
        keep(task, "the same files keep changing in the project");
    }
}

static void on_answer(void *data, enum answer answer)
{
    struct task *task = data;
    if (answer == ANSWER_ALWAYS && task->asking.rule)
        context_allow_always(task->context, task->asking.rule);
    if (answer == ANSWER_DENY)
        keep(task, task->failure ? task->failure : "the user denied it");
    else
        errand_start(&task->errand, task->context->loop, apply, after_apply, task);
}

static void ask(struct task *task, const struct proposal *proposal)
{
    if (!task->context->can_ask) {
        AUTO_FREE char *why = xformat("%s, and there is nobody to ask%s", proposal->reason,
                                      proposal->rule ? " (--mode acceptEdits allows it)" : "");
        keep(task, why);
        return;
    }
    task->asking = (struct call_summary){task->label, "merge", "Its changes, into the project",
                                         .diff = proposal->diff, .rule = proposal->rule};
    task->question =
        (struct question){task->context, &task->asking, proposal->reason, on_answer, .data = task};
    question_ask(&task->question);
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

static void after_proposal(void *data, json_t *json, const char *failure)
{
    struct task *task = data;
    json_release(&task->proposal);
    task->proposal = json_incref(json);
    const struct proposal proposal = proposal_read(json);
    if (failure)
        keep(task, failure);
    else if (proposal.kind == PROPOSAL_EMPTY)
        end_empty(task, &proposal);
    else if (task->failure)
        keep(task, task->failure);
    else if (proposal.kind == PROPOSAL_ASK)
        ask(task, &proposal);
    else if (proposal.kind == PROPOSAL_ALLOWED)
        on_answer(task, ANSWER_ONCE);
    else
        keep(task, proposal.reason);
}

static json_t *propose(void *data, struct error *error)
{
    const struct task *task = data;
    return integration_propose(task->context, &task->worktree, false, error);
}

static void integrate(struct task *task)
{
    task->phase = TASK_INTEGRATING;
    task->attempts++;
    errand_start(&task->errand, task->context->loop, propose, after_proposal, task);
}
