#include "agent/checkpoints/tally.h"

#include "worktree/step_text.h"

json_t *tally_files(const struct snapshots *snapshots, const char *id)
{
    const json_t *record = timeline_find(snapshots, DIRECTION_UNDO, id);
    AUTO(step) step = {0};
    AUTO(strings) paths = {0};
    AUTO(strings) folders = {0};
    if (!record || !timeline_load(snapshots, record, &step, NULL))
        return json_object();
    json_int_t files = 0;
    json_int_t bulk = 0;
    bool is_partial = json_get_text(record, "gap") != NULL;
    step_list(&step, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const struct entry *before = manifest_find(&step.before, paths.items[i]);
        const struct entry *after = manifest_find(&step.after, paths.items[i]);
        if (after && entry_is_bulk(after)) {
            bulk++;
            continue;
        }
        files++;
        is_partial = is_partial || (before && !before->hash) || (after && !after->hash);
    }
    /* A folder that came or went with its files is not worth a word. */
    step_list_folders(&step, &folders);
    return json_pack("{sI sI sb}", "files", files, "folders",
                     paths.count ? bulk : (json_int_t)folders.count, "partial", is_partial);
}

/* The store is closed again before the diff, so that the next turn's checkpoint need not wait. */
static bool read_changes(const struct tally *tally, struct changes *changes, struct error *error)
{
    const struct context *context = tally->context;
    AUTO(snapshots) snapshots = {context->host, .hidden = &context->config->settings.policy.hide};
    AUTO(step) step = {0};
    AUTO(strings) unrecorded = {0};
    if (!snapshots_open(&snapshots, error))
        return false;
    const json_t *record = timeline_find(&snapshots, DIRECTION_UNDO, tally->id);
    if (!record)
        return error_set(error, "the turn is no longer recorded");
    return timeline_load(&snapshots, record, &step, error) &&
           step_read_changes(&snapshots, &step, changes, &unrecorded, error);
}

/* The lines are those of the very diff that /diff shows, so the two agree. */
static json_t *count_lines(void *data, struct error *error)
{
    AUTO(changes) changes = {0};
    AUTO(buffer) diff = {0};
    if (!read_changes(data, &changes, error) || !changes_write_diff(&changes, &diff, error))
        return NULL;
    json_int_t added = 0;
    json_int_t removed = 0;
    for (size_t i = 1; i < diff.length; i++) {
        added += diff.data[i - 1] == '\n' && diff.data[i] == '+';
        removed += diff.data[i - 1] == '\n' && diff.data[i] == '-';
    }
    return json_pack("{sI sI}", "added", added, "removed", removed);
}

/* After a failure the lines stay uncounted, and /diff gives its cause. */
static void on_counted(void *data, json_t *result, const char *failure)
{
    struct tally *tally = data;
    (void)failure;
    tally->changes.added = (size_t)json_get_integer(result, "added");
    tally->changes.removed = (size_t)json_get_integer(result, "removed");
    context_emit(tally->context, (struct event){EVENT_LINES_COUNTED, .changes = &tally->changes});
}

struct turn_changes tally_start(struct tally *tally, const struct context *context, const char *id,
                                const json_t *files)
{
    const struct turn_changes changes = {
        .files = (size_t)json_get_integer(files, "files"),
        .folders = (size_t)json_get_integer(files, "folders"),
        .is_partial = json_is_true(json_object_get(files, "partial")),
    };
    if (!tally->is_wanted || !changes.files)
        return changes;
    tally_release(tally);
    tally->context = context;
    tally->id = xstrdup(id);
    tally->changes = changes;
    worker_start(&tally->worker, context->loop, count_lines, on_counted, tally);
    return changes;
}

void tally_release(struct tally *tally)
{
    worker_release(&tally->worker);
    free_pointer(&tally->id);
}
