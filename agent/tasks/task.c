#include "agent/tasks/task.h"

#include <stdlib.h>
#include <string.h>

#include "agent/tasks/isolation.h"
#include "agent/tasks/merging.h"
#include "agent/workspace/workspaces.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "worktree/checkout.h"

enum {
    LABEL_LENGTH = 60,
    PROGRESS_LENGTH = 200,
    LISTED = 20,
};

static void make_policy(const struct task *task, struct policy *policy)
{
    isolation_make_policy(policy, &task->context->config->settings.policy, task->context->host);
}

void tasks_apply_policy(const struct tasks *tasks)
{
    for (const struct task *task = tasks->first; task; task = task->next) {
        AUTO(policy) policy = {0};
        make_policy(task, &policy);
        if (task->session)
            session_set_policy(task->session, &policy);
    }
}

static void show_progress(const struct task *task, const char *start, const char *text)
{
    AUTO_FREE char *shortened = text_first_line(text, PROGRESS_LENGTH);
    AUTO_FREE char *line = xformat("%s %s", start, shortened);
    context_emit(task->context,
                 (struct event){EVENT_CALL_PROGRESS, line, .call = task->use->summary});
}

/* The sub-agent is freed first, so that its processes are gone before its files are read. */
static void after_work(void *data)
{
    struct task *task = data;
    AUTO(buffer) remarks = task->report;
    task->report = (struct buffer){0};
    buffer_add_text(&task->report, session_last_answer(task->session));
    buffer_format(&task->report, "\n\n[From dgc]\n%s", buffer_text(&remarks));
    session_free(task->session);
    task->session = NULL;
    task_queue_merge(task);
}

static void note_written(const struct task *task, const char *named)
{
    AUTO_FREE char *expanded = path_expand(named, task->host.directory, "/");
    AUTO_FREE char *path = path_tidy(expanded);
    const char *relative = path_below(path, task->host.project);
    if (!text_is_empty(relative))
        worktree_note_written(&task->worktree, relative);
}

/* A file that the sub-agent names as its output is work, even where git ignores it. */
static void note_redirections(const struct task *task, const char *script)
{
    AUTO(shell_line) line = {0};
    shell_lex(script, &line);
    for (size_t i = 0; i < line.count; i++) {
        for (size_t j = 0; j < line.commands[i].redirection_count; j++) {
            const struct shell_redirection *redirection = &line.commands[i].redirections[j];
            if (redirection->kind == SHELL_WRITES_FILE)
                note_written(task, redirection->target.text);
        }
    }
}

static void on_event(void *data, const struct event *event)
{
    struct task *task = data;
    if (event->kind == EVENT_QUESTION || event->kind == EVENT_QUESTION_END) {
        context_emit(task->context, *event);
    } else if (event->kind == EVENT_NOTICE) {
        context_notice(task->context, "Task \"%s\": %s", task->label, event->text);
    } else if (event->kind == EVENT_CALL_START) {
        show_progress(task, event->call->tool, event->call->subject);
        if (text_equal(event->call->tool, BASH_TOOL))
            note_redirections(task, event->call->subject);
    } else if (event->kind == EVENT_CALL_END && event->failed) {
        show_progress(task, " ", event->text);
    } else if (event->kind == EVENT_CALL_END && event->call->diff) {
        note_written(task, event->call->subject);
    } else if (event->kind == EVENT_DONE) {
        if (event->failed && !task->failure)
            task->failure = xformat("the sub-agent failed: %s", event->text);
        watch_timer(&task->step, task->context->loop, 0, after_work, task);
    }
}

static void start_agent(struct task *task)
{
    const struct context *context = task->context;
    AUTO(policy) policy = {0};
    make_policy(task, &policy);
    isolation_make_host(&task->host, context->host, &task->origin, &task->worktree);
    task->endpoint = connection_for_subagents(context->config);
    const struct helper_spec spec = {ROLE_TASK, task->label,     context->config, &task->host,
                                     &policy,   &task->endpoint, on_event,        task};
    task->phase = TASK_WORKING;
    task->session = session_new_helper(context, &spec);
    turn_start_prompt(&task->session->turn, json_get_text(task->use->arguments, "prompt"), false);
}

static bool has_project_hooks(const struct hooks *hooks)
{
    for (size_t i = 0; i < hooks->count; i++) {
        if (hooks->items[i].from_project)
            return true;
    }
    return false;
}

static json_t *create(void *data, struct error *error)
{
    const struct task *task = data;
    const struct settings *settings = &task->context->config->settings;
    const struct checkout_request request = {task->context->host,
                                             &settings->policy,
                                             &task->origin,
                                             task->label,
                                             settings->subagent.from_working_tree,
                                             has_project_hooks(&settings->hooks),
                                             !settings->subagent.shares_nothing};
    AUTO(strings) left_out = {0};
    AUTO(strings) shared = {0};
    if (!checkout_worktree(&task->worktree, &request, &left_out, &shared, error))
        return NULL;
    AUTO_FREE char *list = strings_summary(&left_out, LISTED);
    return json_pack("{so so}", "left_out", json_text(list), "shared", json_from_strings(&shared));
}

static json_t *discard(void *data, struct error *error)
{
    const struct task *task = data;
    return worktree_remove(&task->worktree, error) ? json_true() : NULL;
}

/* What could not be removed has no work in it, and the next launch removes it. */
static void after_discard(void *data, json_t *result, const char *failure)
{
    struct task *task = data;
    (void)result;
    (void)failure;
    buffer_format(&task->report, "Error: %s", task->failure);
    task_end(task, xstrdup(task->failure), true);
}

static void after_create(void *data, json_t *created, const char *failure)
{
    struct task *task = data;
    if (failure && !task->failure)
        task->failure = xstrdup(failure);
    if (task->failure) {
        worker_start(&task->worker, task->context->loop, discard, after_discard, task);
        return;
    }
    const json_t *shared = json_object_get(created, "shared");
    for (size_t i = 0; i < json_array_size(shared); i++)
        strings_add_once(&task->origin.shared, json_string_value(json_array_get(shared, i)));
    const json_t *left_out = json_object_get(created, "left_out");
    if (json_string_length(left_out))
        buffer_format(&task->report,
                      "The sub-agent did not have the project's uncommitted changes in: %s.\n",
                      json_string_value(left_out));
    const char *caveat = workspace_of(task->context)->subagent_caveat;
    if (caveat)
        buffer_format(&task->report, "%s\n", caveat);
    start_agent(task);
}

enum tool_progress task_start(struct tool_use *use, struct error *error)
{
    const struct context *context = use->context;
    const struct subagent_settings *settings = &context->config->settings.subagent;
    struct task *task = xcalloc(1, sizeof(*task));
    *task = (struct task){context->tasks->first, use, context, TASK_CREATING,
                          .label = text_first_line(use->summary->subject, LABEL_LENGTH)};
    use->state = context->tasks->first = task;
    if (text_is_empty(json_get_text(use->arguments, "prompt")))
        error_set(error, "the prompt is empty");
    else if (origin_find(&task->origin, context->host, &settings->link_paths, error) &&
             worktree_claim(&task->worktree, context->host, settings->worktree_root, error)) {
        worker_start(&task->worker, context->loop, create, after_create, task);
        return TOOL_WAITING;
    }
    task->phase = TASK_OVER;
    return TOOL_FAILED;
}

void task_cancel(void *state)
{
    struct task *task = state;
    bool first_time = !task->failure;
    if (first_time)
        task->failure = xstrdup("it was interrupted");
    if (task->phase == TASK_CREATING && first_time)
        worker_stop(&task->worker);
    else if (task->session && turn_is_busy(&task->session->turn))
        turn_interrupt(&task->session->turn);
    else if (task->phase == TASK_INTEGRATING)
        offer_refuse(&task->offer, task->failure);
}

void task_release(void *state)
{
    struct task *task = state;
    struct task **link = &task->context->tasks->first;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
    offer_release(&task->offer);
    session_free(task->session);
    worker_release(&task->worker);
    watch_stop(&task->step);
    worktree_release(&task->worktree);
    origin_release(&task->origin);
    host_release(&task->host);
    endpoint_release(&task->endpoint);
    buffer_release(&task->report);

    free(task->failure);
    free(task->label);
    free(task);
}
