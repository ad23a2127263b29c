/* /tasks: the worktrees that were kept. */
#include "agent/checkpoints/recorder.h"
#include "agent/merge/integration.h"
#include "base/text.h"
#include "tui/slash/command.h"

struct task_request {
    const struct context *context;
    struct worktree worktree;
    bool markers;
};

static void task_request_release(struct task_request *request)
{
    worktree_release(&request->worktree);
}

static void list(const struct config *config, struct buffer *out)
{
    AUTO_JSON json_t *tasks = worktree_list(&config->host, config->settings.subagent.worktree_root);
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        const json_t *task = json_array_get(tasks, i);
        buffer_format(out, "%s  %s  [%s]\n  %s\n", json_get_text(task, "id"),
                      json_get_text(task, "description"),
                      json_is_true(json_object_get(task, "running")) ? "running" : "kept",
                      json_get_text(task, "tree"));
    }
    if (!json_array_size(tasks))
        buffer_add_text(out, "This project has no kept task.\n");
}

static json_t *describe(void *data, struct error *error)
{
    const struct task_request *request = data;
    return integration_describe(request->context, &request->worktree, error);
}

static bool show_diff(struct shell *shell, struct task_request *request, struct buffer *out,
                      struct error *error)
{
    AUTO_JSON json_t *diff = shell_run_worker(shell, "Comparing", describe, request, error);
    if (json_string_length(diff))
        shell->view.show_diff(shell->view.data, json_string_value(diff));
    else if (diff)
        buffer_add_text(out, "That task has changed nothing.\n");
    return diff != NULL;
}

static json_t *propose(void *data, struct error *error)
{
    const struct task_request *request = data;
    return integration_propose(request->context, &request->worktree, request->markers, error);
}

static json_t *apply_proposal(void *data, struct error *error)
{
    const struct task_request *request = data;
    AUTO_FREE char *title = xformat("/tasks apply %s", request->worktree.id);
    return integration_apply(request->context, &request->worktree, title, error);
}

/* Typing the command answers the question that an ordinary edit would ask. A denial stands. */
static bool apply(struct shell *shell, struct task_request *request, struct buffer *out,
                  struct error *error)
{
    recorder_enter(request->context->recorder);
    AUTO_JSON json_t *json = shell_run_worker(shell, "Merging", propose, request, error);
    const struct proposal proposal = proposal_read(json);
    if (!json)
        return false;
    if (proposal.kind == PROPOSAL_EMPTY) {
        buffer_add_text(out, "That task has nothing that the project lacks, and is gone now.\n");
        return true;
    }
    if (proposal.kind == PROPOSAL_DENIED)
        return error_set(error, "Nothing was applied: %s.", proposal.reason);
    if (proposal.kind == PROPOSAL_CONFLICT)
        return error_set(
            error,
            "Nothing was applied: %s.\nEdit either side until they agree; the task's is in %s.%s",
            proposal.reason, request->worktree.tree,
            request->markers ? ""
                             : " Or add the word markers, to get conflict markers in text files.");
    if (proposal.is_dangerous && !slash_confirm(shell, proposal.reason, "Apply it", error))
        return error_wrap(error, "Nothing was applied");
    AUTO_JSON json_t *applied = shell_run_worker(shell, "Applying", apply_proposal, request, error);
    if (!json_is_true(applied))
        return applied ? error_set(error,
                                   "Nothing was applied: the project changed just then. Try again.")
                       : error_wrap(error, "Nothing was applied");
    buffer_format(out, "Applied:\n%s%s", proposal.files, proposal.remarks);
    agent_remark(shell->agent, "The user applied a kept task to the project", proposal.files);
    return true;
}

static json_t *remove_worktree(void *data, struct error *error)
{
    const struct task_request *request = data;
    return worktree_remove(&request->worktree, error) ? json_true() : NULL;
}

static bool drop(struct shell *shell, struct task_request *request, struct buffer *out,
                 struct error *error)
{
    AUTO_JSON json_t *dropped =
        shell_run_worker(shell, "Removing", remove_worktree, request, error);
    if (dropped)
        buffer_format(out, "Dropped the task %s, and its work.\n", request->worktree.id);
    return dropped != NULL;
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    static const struct {
        const char *verb;
        bool (*act)(struct shell *, struct task_request *, struct buffer *, struct error *);
    } actions[] = {{"diff", show_diff}, {"apply", apply}, {"drop", drop}};
    const struct config *config = shell->config;
    AUTO_FREE char *lowered = text_lowered(words);
    AUTO(strings) parts = {0};
    strings_split(&parts, lowered, " \t");
    if (!parts.count) {
        list(config, out);
        return true;
    }
    AUTO(task_request) request = {agent_context(shell->agent),
                                  .markers = parts.count == 3 &&
                                             text_equal(parts.items[0], "apply") &&
                                             text_equal(parts.items[2], "markers")};
    for (size_t i = 0; (parts.count == 2 || request.markers) && i < COUNT_OF(actions); i++) {
        if (text_equal(parts.items[0], actions[i].verb))
            return worktree_open(&request.worktree, &config->host,
                                 config->settings.subagent.worktree_root, parts.items[1], error) &&
                   actions[i].act(shell, &request, out, error);
    }
    return slash_misuse(&tasks_command, error);
}

const struct slash_command tasks_command = {
    "/tasks",
    "[diff ID | apply ID [markers] | drop ID]",
    "list, show, apply or drop the work that sub-agents left",
    run,
    (const char *const[]){"diff", "apply", "drop", NULL},
    true,
};
