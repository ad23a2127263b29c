#include "agent/tool_api/runner.h"

static void fail(struct tool_result *result, const char *cause)
{
    tool_result_release(result);
    result->failed = true;
    result->summary = xstrdup(cause);
    buffer_format(&result->text, "Error: %s", cause);
}

static json_t *work(void *data, struct error *error)
{
    struct tool_use *use = data;
    const struct tool_result *result = &use->result;
    if (!use->tool->work(use, error))
        return NULL;
    return json_pack("{so so so so sO* sO* sb}", "text", json_text(result->text.data), "summary",
                     json_text(result->summary), "diff", json_text(result->diff.data), "basis",
                     json_text(result->basis), "sighting", result->sighting, "images",
                     result->images, "removes_file", result->removes_file);
}

static void on_worked(void *data, json_t *result, const char *failure)
{
    struct tool_use *use = data;
    if (failure) {
        fail(&use->result, failure);
    } else {
        buffer_add_text(&use->result.text, json_get_text(result, "text"));
        buffer_add_text(&use->result.diff, json_get_text(result, "diff"));
        use->result.summary = xstrdup(json_get_text(result, "summary"));
        use->result.basis = xstrdup(json_get_text(result, "basis"));
        use->result.sighting = json_incref(json_object_get(result, "sighting"));
        use->result.images = json_incref(json_object_get(result, "images"));
        use->result.removes_file = json_is_true(json_object_get(result, "removes_file"));
    }
    use->finished(use->data);
}

void tool_runner_start(struct tool_runner *runner)
{
    struct tool_use *use = &runner->use;
    struct loop *loop = use->context->loop;
    AUTO(error) error = {0};
    tool_result_release(&use->result);
    if (use->tool->work) {
        worker_start(&runner->worker, loop, work, on_worked, use);
        return;
    }
    enum tool_progress progress = use->tool->start(use, &error);
    if (progress == TOOL_FAILED)
        fail(&use->result, error.message);
    if (progress != TOOL_WAITING)
        watch_timer(&use->timer, loop, 0, use->finished, use->data);
}

void tool_runner_cancel(const struct tool_runner *runner)
{
    worker_stop(&runner->worker);
    command_cancel(&runner->use.command);
    if (runner->use.state)
        runner->use.tool->cancel(runner->use.state);
}

void tool_runner_release(struct tool_runner *runner)
{
    struct tool_use *use = &runner->use;
    if (use->state)
        use->tool->release(use->state);
    use->state = NULL;
    tool_runner_cancel(runner);
    worker_release(&runner->worker);
    intent_release(&use->intent);
    command_release(&use->command);
    watch_stop(&use->timer);
    excerpt_release(&use->output);
    tool_result_release(&use->result);
    free_pointer(&use->approved_basis);
    place_release(&use->place);
    error_release(&use->reading_obstacle);
    json_release(&use->arguments);
}
