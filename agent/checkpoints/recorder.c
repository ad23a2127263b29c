#include "agent/checkpoints/recorder.h"

#include "agent/history/conversation_file.h"
#include "agent/jobs/background.h"
#include "agent/permissions/hard_links.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "sandbox/project.h"

enum {
    ID_BYTES = 6
};

static void advance(struct recorder *recorder);

bool recorder_is_on(const struct context *context)
{
    const struct settings *settings = &context->config->settings;
    return context->role == ROLE_MAIN && settings->checkpoints &&
           settings->policy.mode != SANDBOX_READ_ONLY && host_check_project(context->host, NULL);
}

void recorder_enter(struct recorder *recorder)
{
    if (recorder->launch)
        fd_close(&recorder->launch_lock);
    else
        recorder->launch = random_hex(ID_BYTES);
    /* The lock is taken anew each time, since the user may have deleted the store. */
    recorder->launch_lock = timeline_enter(recorder->context->host, recorder->launch);
}

struct author recorder_author(const struct recorder *recorder)
{
    return (struct author){recorder->launch, recorder->context->conversation_file->id, recorder->id,
                           recorder->prompt};
}

static void add_gap(struct recorder *recorder, const char *cause)
{
    recorder->changes.is_partial = true;
    if (!recorder->gaps)
        recorder->gaps = json_object();
    if (!json_object_get(recorder->gaps, recorder->id))
        json_object_set_new(recorder->gaps, recorder->id,
                            json_pack("{so so so}", "conversation",
                                      json_text(recorder_author(recorder).conversation), "prompt",
                                      json_text(recorder->prompt), "cause", json_text(cause)));
}

void recorder_forget_gaps(struct recorder *recorder)
{
    json_release(&recorder->gaps);
}

bool recorder_open_store(const struct recorder *recorder, struct snapshots *snapshots,
                         struct error *error)
{
    const char *id = NULL;
    json_t *gap = NULL;
    snapshots->host = recorder->context->host;
    snapshots->hidden = &recorder->context->config->settings.policy.hide;
    if (!snapshots_open(snapshots, error))
        return false;
    json_object_foreach (recorder->gaps, id, gap) {
        const struct author turn = {recorder->launch, json_get_text(gap, "conversation"), id,
                                    json_get_text(gap, "prompt")};
        checkpoint_note_gap(snapshots, &turn, json_get_text(gap, "cause"));
    }
    return true;
}

/* An edit changes its file's other names too, and no scan would see an ignored one. */
static void add_other_names(const struct host *host, struct strings *paths)
{
    AUTO(strings) names = {0};
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *path = path_join(host->project, paths->items[i]);
        hard_links_in_project(host, path, &names);
    }
    for (size_t i = 0; i < names.count; i++)
        strings_add(paths, path_below(names.items[i], host->project));
}

static json_t *record(void *data, struct error *error)
{
    const struct recorder *recorder = data;
    const struct author turn = recorder_author(recorder);
    AUTO(snapshots) snapshots = {0};
    AUTO(coverage) coverage = {.whole = recorder->coverage.whole};
    strings_extend(&coverage.paths, &recorder->coverage.paths);
    add_other_names(recorder->context->host, &coverage.paths);
    bool done = recorder_open_store(recorder, &snapshots, error) &&
                (recorder->is_ending ? checkpoint_end(&snapshots, &turn, recorder->had_jobs, error)
                                     : checkpoint_switch(&snapshots, &turn, &coverage, error));
    if (!done)
        return NULL;
    return recorder->is_ending ? tally_files(&snapshots, turn.id) : json_true();
}

static void note_failure(struct recorder *recorder, const char *failure)
{
    if (!text_equal(failure, recorder->last_failure))
        context_notice(recorder->context,
                       "No checkpoint was taken, so /diff and /undo may miss this turn: %s. "
                       "\"checkpoints\": false turns them off.",
                       failure);
    replace_text(&recorder->last_failure, xstrdup(failure));
    add_gap(recorder, failure);
    if (recorder->coverage.whole)
        recorder->cannot_scan = true;
}

static void leave_turn(struct recorder *recorder)
{
    free_pointer(&recorder->id);
    free_pointer(&recorder->prompt);
    coverage_release(&recorder->coverage);
    recorder->has_record = recorder->is_ending = recorder->was_stopped = false;
    recorder->cannot_scan = recorder->had_jobs = false;
}

static void on_recorded(void *data, json_t *result, const char *failure)
{
    struct recorder *recorder = data;
    recorder->is_working = false;
    if (result)
        recorder_forget_gaps(recorder);
    else if (!recorder->was_stopped || recorder->is_ending)
        note_failure(recorder, failure);
    if (result && recorder->coverage.whole)
        free_pointer(&recorder->last_failure);
    if (result && recorder->is_ending)
        recorder->changes = tally_start(&recorder->tally, recorder->context, recorder->id, result);
    if (recorder->is_ending)
        leave_turn(recorder);
    advance(recorder);
}

static void start_worker(struct recorder *recorder)
{
    recorder->is_working = recorder->has_record = true;
    worker_start(&recorder->worker, recorder->context->loop, record, on_recorded, recorder);
}

static void gather_intents(const struct recorder *recorder, struct coverage *wanted)
{
    for (const struct intent *intent = recorder->intents; intent; intent = intent->next) {
        wanted->whole = wanted->whole || intent->coverage.whole;
        strings_extend(&wanted->paths, &intent->coverage.paths);
    }
}

/* Starts the worker if the intents need another span. Returns whether it is at work. */
static bool follow_intents(struct recorder *recorder)
{
    AUTO(coverage) wanted = {0};
    if (recorder->is_working || recorder->was_stopped || !recorder->id)
        return recorder->is_working;
    gather_intents(recorder, &wanted);
    if ((wanted.whole == recorder->coverage.whole || (wanted.whole && recorder->cannot_scan)) &&
        strings_equal(&wanted.paths, &recorder->coverage.paths))
        return false;
    coverage_release(&recorder->coverage);
    recorder->coverage.whole = wanted.whole && !recorder->cannot_scan;
    strings_extend(&recorder->coverage.paths, &wanted.paths);
    start_worker(recorder);
    return true;
}

static void advance(struct recorder *recorder)
{
    if (follow_intents(recorder))
        return;
    for (struct intent *intent = recorder->intents; intent; intent = intent->next) {
        if (intent->done)
            watch_timer(&intent->timer, recorder->context->loop, 0, intent->done, intent->data);
        intent->done = NULL;
    }
}

void intent_release(struct intent *intent)
{
    struct intent **link = intent->recorder ? &intent->recorder->intents : NULL;
    while (link && *link != intent)
        link = &(*link)->next;
    if (link)
        *link = intent->next;
    watch_stop(&intent->timer);
    coverage_release(&intent->coverage);
    *intent = (struct intent){0};
}

static void note_unrecorded_change(struct recorder *recorder)
{
    add_gap(recorder, "checkpoints are off");
    recorder->changes.checkpoints_were_off = true;
}

void recorder_note_merge(const struct context *context)
{
    struct recorder *recorder = context->recorder;
    if (!recorder || !recorder->id)
        return;
    if (recorder_is_on(context))
        recorder->has_record = true;
    else
        note_unrecorded_change(recorder);
}

/* `path` is relative to the project, or NULL. */
static bool declare(struct intent *intent, struct recorder *recorder, bool whole, const char *path,
                    watch_callback *done, void *data)
{
    intent_release(intent);
    if (!recorder || !recorder->id)
        return false;
    const struct context *context = recorder->context;
    if (!recorder->has_record && !recorder_is_on(context)) {
        if ((whole || path) && context->config->settings.policy.mode != SANDBOX_READ_ONLY)
            note_unrecorded_change(recorder);
        return false;
    }
    if (!recorder->launch)
        recorder_enter(recorder);
    *intent = (struct intent){recorder, recorder->intents, .coverage.whole = whole, .data = data};
    recorder->intents = intent;
    if (path)
        strings_add(&intent->coverage.paths, path);
    if (!follow_intents(recorder))
        return false;
    intent->done = done;
    return true;
}

bool intend_project(struct intent *intent, const struct context *context, watch_callback *done,
                    void *data)
{
    return declare(intent, context->recorder, true, NULL, done, data);
}

bool intend_file(struct intent *intent, const struct context *context, const char *path,
                 watch_callback *done, void *data)
{
    const char *relative = path_below(path, context->host->project);
    return declare(intent, context->recorder, false, text_is_empty(relative) ? NULL : relative,
                   done, data);
}

bool intend_nothing(struct intent *intent, const struct context *context, watch_callback *done,
                    void *data)
{
    return declare(intent, context->recorder, false, NULL, done, data);
}

void recorder_begin(struct recorder *recorder, const char *prompt)
{
    const struct background *background = recorder->context->background;
    leave_turn(recorder);
    recorder->changes = (struct turn_changes){0};
    if (!prompt || recorder->context->role != ROLE_MAIN)
        return;
    recorder->id = random_hex(ID_BYTES);
    recorder->prompt = xstrdup(prompt);
    recorder->had_jobs = background_count_alive(background) > 0;
    recorder->last_job = background->last_number;
    if (recorder_is_on(recorder->context))
        recorder_enter(recorder);
}

bool recorder_end(struct recorder *recorder, struct intent *intent, watch_callback *done,
                  void *data)
{
    intent_release(intent);
    if (!recorder->has_record) {
        leave_turn(recorder);
        return false;
    }
    /* A span that is still being closed is closed by the last worker instead. */
    worker_release(&recorder->worker);
    coverage_release(&recorder->coverage);
    recorder->is_ending = true;
    if (recorder->last_job != recorder->context->background->last_number)
        recorder->had_jobs = true;
    start_worker(recorder);
    return declare(intent, recorder, false, NULL, done, data);
}

void recorder_interrupt(struct recorder *recorder)
{
    if (!recorder->is_working || (!recorder->coverage.whole && !recorder->coverage.paths.count))
        return;
    recorder->was_stopped = true;
    worker_stop(&recorder->worker);
}

void recorder_release(struct recorder *recorder)
{
    worker_release(&recorder->worker);
    tally_release(&recorder->tally);
    leave_turn(recorder);
    if (recorder->launch)
        timeline_leave(recorder->context->host, recorder->launch, &recorder->launch_lock);
    recorder_forget_gaps(recorder);
    free_pointer(&recorder->launch);
    free_pointer(&recorder->last_failure);
}
