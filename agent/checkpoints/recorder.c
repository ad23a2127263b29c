#include "agent/checkpoints/recorder.h"

#include "agent/history/conversation_file.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "sandbox/project.h"
#include "sandbox/sandbox.h"
#include "worktree/checkpoint.h"

enum {
    LISTED_TREES = 6
};

/* Returns a new list of the nested repositories that could have the user's git run a program. */
static json_t *list_armed(const struct snapshots *snapshots)
{
    json_t *armed = json_array();
    for (size_t i = 0; i < snapshots->nested_trees.count; i++) {
        const char *relative = snapshots->nested_trees.items[i];
        AUTO_FREE char *tree = path_join(snapshots->host->project, relative);
        if (sandbox_repository_runs_programs(snapshots->host, tree))
            json_array_append_new(armed, json_text(relative));
    }
    return armed;
}

/*
 * The sandbox disarms only a repository that git enters already, since finding the others takes a
 * walk of the project. A checkpoint makes that walk, so it can warn of them.
 */
static void note_armed(struct recorder *recorder, const json_t *armed)
{
    AUTO(strings) added = {0};
    for (size_t i = 0; i < json_array_size(armed); i++) {
        const char *tree = json_string_value(json_array_get(armed, i));
        if (!strings_contain(&recorder->armed, tree))
            strings_add(&added, tree);
    }
    strings_extend(&recorder->armed, &added);
    if (recorder->prompt || !added.count)
        return;
    AUTO_FREE char *trees = strings_summary(&added, LISTED_TREES);
    context_notice(recorder->context,
                   "This turn left hooks or git settings that can run programs in %s. Read that "
                   ".git before you run git there, `git add` the folder or `git commit -a`.",
                   trees);
}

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
    return done ? list_armed(&snapshots) : NULL;
}

static void on_recorded(void *data, json_t *result, const char *failure)
{
    struct recorder *recorder = data;
    recorder->failed = !result;
    note_armed(recorder, result);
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

bool recorder_begin(struct recorder *recorder, const char *prompt, watch_callback *done)
{
    const struct context *context = recorder->context;
    const struct settings *settings = &context->config->settings;
    if (recorder->id || context->role != ROLE_MAIN || !settings->checkpoints ||
        settings->policy.mode == SANDBOX_READ_ONLY || !host_check_project(context->host, NULL))
        return false;
    recorder->id = random_hex(6);
    strings_release(&recorder->armed);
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
    strings_release(&recorder->armed);
}
