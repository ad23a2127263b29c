#include "tui/app/remote_run.h"

#include "agent/workspace/pod_sync.h"
#include "agent/workspace/workspace.h"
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

static bool await(const struct run_place *place, struct pod_sync *sync, bool may_abandon,
                  struct error *error)
{
    bool *done = sync->data;
    while (!*done) {
        loop_step(place->loop);
        if (may_abandon && *place->abandoned)
            pod_sync_cancel(sync);
    }
    *done = false;
    return !sync->failure.message || error_set(error, "%s", sync->failure.message);
}

bool carry_project(const struct run_place *place, watch_callback *work, void *data,
                   struct error *error)
{
    const struct host *host = &place->config->host;
    struct workspace *files = local_workspace_new(host, place->sandbox);
    const struct context context = {.loop = place->loop,
                                    .config = place->config,
                                    .host = host,
                                    .sandbox = place->sandbox,
                                    .local_files = files,
                                    .listener = on_event};
    bool done = false;
    struct pod_sync sync = {&context, .data = &done};
    bool carried = pod_sync_prepare(&sync, on_done) && await(place, &sync, true, error);
    if (carried && !*place->abandoned) {
        work(data);
        carried = pod_sync_finish(&sync, true, on_done) && await(place, &sync, false, error) &&
                  !sync.was_kept;
    }
    pod_sync_release(&sync);
    files->free(files);
    return carried;
}
