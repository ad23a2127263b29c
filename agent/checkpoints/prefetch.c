#include "agent/checkpoints/prefetch.h"

#include "worktree/snapshots.h"

static json_t *copy_project(void *data, struct error *error)
{
    const struct context *context = ((const struct prefetch *)data)->context;
    AUTO(snapshots) snapshots = {context->host, .hidden = &context->config->settings.policy.hide};
    bool copied = snapshots_open(&snapshots, error) && snapshots_prepare(&snapshots, error);
    return copied ? json_true() : NULL;
}

/* A failure is not reported here, since a turn that needs a checkpoint meets it again. */
static void on_copied(void *data, json_t *result, const char *failure)
{
    (void)data;
    (void)result;
    (void)failure;
}

void prefetch_start(struct prefetch *prefetch, const struct context *context)
{
    if (prefetch->was_tried || prefetch->worker.pid)
        return;
    prefetch->context = context;
    prefetch->was_tried = true;
    worker_start(&prefetch->worker, context->loop, copy_project, on_copied, prefetch);
}

void prefetch_cancel(struct prefetch *prefetch)
{
    if (prefetch->worker.pid)
        prefetch->was_tried = false;
    worker_stop(&prefetch->worker);
}

void prefetch_release(struct prefetch *prefetch)
{
    worker_release(&prefetch->worker);
}
