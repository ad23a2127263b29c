#include "tui/app/remote_run.h"

#include "agent/workspace/workspaces.h"
#include "tui/safe_text.h"

static void on_event(void *data, const struct event *event)
{
    (void)data;
    if (event->kind == EVENT_NOTICE)
        complain("%s", event->text);
}

static void on_done(void *data)
{
    *(bool *)data = true;
}

/* Turns the loop until `*done`. A `cancel` that is not NULL and becomes true ends the work
 * early. */
static bool await(struct loop *loop, struct workspace *workspace, const bool *done,
                  const bool *cancel, struct error *error)
{
    while (!*done) {
        loop_step(loop);
        if (cancel && *cancel)
            workspace->cancel(workspace);
    }
    return !workspace->failure.message || error_set(error, "%s", workspace->failure.message);
}

bool remote_run(const struct run_context *run, watch_callback *run_command, void *data,
                struct error *error)
{
    struct workspaces workspaces;
    const struct context context = {.loop = run->loop,
                                    .config = run->config,
                                    .host = &run->config->host,
                                    .sandbox = run->sandbox,
                                    .workspaces = &workspaces,
                                    .listener = on_event};
    workspaces_open(&workspaces, &context);
    struct workspace *workspace = workspace_of(&context);

    bool begun = false;
    bool succeeded = workspace->begin(workspace, on_done, &begun) &&
                     await(run->loop, workspace, &begun, run->finished, error);
    bool merged = false;
    if (succeeded && !*run->finished) {
        run_command(data);
        if (!workspace->finish(workspace, true, on_done, &merged))
            merged = true;
        succeeded = await(run->loop, workspace, &merged, NULL, error) && !workspace->was_kept;
    }
    workspaces_release(&workspaces);
    return succeeded;
}
