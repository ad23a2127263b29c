#include "agent/checkpoints/recorder.h"

#include "agent/history/conversation_file.h"
#include "base/random.h"
#include "base/text.h"
#include "sandbox/project.h"
#include "worktree/checkpoint.h"

static json_t *record(void *data, struct error *error)
{
    const struct recorder *recorder = data;
    const struct context *context = recorder->context;
    AUTO(snapshots) snapshots = {context->host, .hidden = &context->config->settings.policy.hide};
    bool done = snapshots_open(&snapshots, error) &&
                (recorder->prompt
                     ? checkpoint_begin(&snapshots, recorder->id, context->conversation_file->id,
                                        recorder->prompt, error)
                     : checkpoint_end(&snapshots, recorder->id, error));
    return done ? json_true() : NULL;
}

static void on_recorded(void *data, json_t *result, const char *failure)
{
    struct recorder *recorder = data;
    recorder->failed = !result;
    if (failure && !text_equal(failure, recorder->last_failure))
        context_notice(recorder->context,
                       "No checkpoint was taken, so /diff and /undo may miss this turn: %s. "
                       "\"checkpoints\": false turns them off.",
                       failure);
    replace_text(&recorder->last_failure, xstrdup(failure));
    if (!recorder->prompt)
        free_pointer(&recorder->id);
    recorder->done(recorder->data);
}

static void start(struct recorder *recorder, const char *prompt, watch_callback *done)
{
    recorder->prompt = prompt;
    recorder->done = done;
    worker_start(&recorder->worker, recorder->context->loop, record, on_recorded, recorder);
}

bool recorder_is_on(const struct context *context)
{
    const struct settings *settings = &context->config->settings;
    return context->role == ROLE_MAIN && settings->checkpoints &&
           settings->policy.mode != SANDBOX_READ_ONLY && host_check_project(context->host, NULL);
}

bool recorder_begin(struct recorder *recorder, const char *prompt, watch_callback *done)
{
    if (recorder->id || !recorder_is_on(recorder->context))
        return false;
    recorder->id = random_hex(6);
    start(recorder, prompt, done);
    return true;
}

bool recorder_end(struct recorder *recorder, watch_callback *done)
{
    if (recorder->failed)
        free_pointer(&recorder->id);
    if (recorder->id)
        start(recorder, NULL, done);
    return recorder->id != NULL;
}

void recorder_release(struct recorder *recorder)
{
    worker_release(&recorder->worker);
    free_pointer(&recorder->id);
    free_pointer(&recorder->last_failure);
}
