#include "agent/tools/runner.h"

#include <signal.h>

static void fail(struct tool_result *result, const char *cause)
{
    tool_result_release(result);
    result->failed = true;
    result->summary = xstrdup(cause);
    buffer_format(&result->text, "Error: %s", cause);
}

static void work(void *data, struct buffer *out)
{
    struct tool_use *use = data;
    struct tool_result *result = &use->result;
    AUTO(error) error = {0};
    /* An edit is short, and the model must learn whether it happened. */
    if (use->tool->action == ACTION_EDIT && !use->preview)
        signal(SIGTERM, SIG_IGN);
    if (!use->tool->work(use, &error))
        fail(result, error.message);
    AUTO_JSON json_t *packed =
        json_pack("[o o o o b]", json_text(result->text.data), json_text(result->summary),
                  json_text(result->diff.data), json_text(result->basis), result->failed);
    AUTO_FREE char *line = json_to_line(packed);
    buffer_add_text(out, line);
}

static void on_worked(void *data, const struct buffer *out)
{
    struct tool_use *use = data;
    AUTO_JSON json_t *packed = out ? json_loadb(out->data, out->length, 0, NULL) : NULL;
    const char *text = NULL;
    const char *summary = NULL;
    const char *diff = NULL;
    const char *basis = NULL;
    int failed = 0;
    if (json_unpack(packed, "[s s s s b]", &text, &summary, &diff, &basis, &failed) == 0) {
        buffer_add_text(&use->result.text, text);
        buffer_add_text(&use->result.diff, diff);
        use->result.summary = xstrdup(summary);
        use->result.basis = xstrdup(basis);
        use->result.failed = failed;
    } else {
        fail(&use->result, "the tool was stopped before it finished");
    }
    use->finished(use->data);
}

void tool_runner_start(struct tool_runner *runner)
{
    struct tool_use *use = &runner->use;
    struct loop *loop = use->context->loop;
    AUTO(error) error = {0};
    tool_result_release(&use->result);
    enum tool_progress progress = TOOL_FAILED;
    if (use->tool->start)
        progress = use->tool->start(use, &error);
    else if (worker_start(&runner->worker, loop, work, on_worked, use, &error))
        progress = TOOL_WAITING;
    if (progress == TOOL_FAILED)
        fail(&use->result, error.message);
    if (progress != TOOL_WAITING)
        watch_timer(&use->timer, loop, 0, use->finished, use->data);
}

void tool_runner_cancel(const struct tool_runner *runner)
{
    worker_stop(&runner->worker);
    command_cancel(&runner->use.command);
}

void tool_runner_release(struct tool_runner *runner)
{
    struct tool_use *use = &runner->use;
    tool_runner_cancel(runner);
    worker_release(&runner->worker);
    command_release(&use->command);
    watch_stop(&use->timer);
    excerpt_release(&use->output);
    tool_result_release(&use->result);
    free_pointer(&use->approved_basis);
    place_release(&use->place);
    json_release(&use->arguments);
}
