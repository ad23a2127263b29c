#include "agent/checkpoints/undo.h"

#include "base/path.h"
#include "base/text.h"
#include "worktree/restore.h"
#include "worktree/step_text.h"
#include "worktree/transaction.h"

enum {
    LISTED = 20,
    LISTED_IN_A_ROW = 4,
};

/* An open store, and the record that a request means. */
struct choice {
    struct snapshots snapshots;
    /* This is borrowed from the store. */
    json_t *record;
    struct step step;
};

static void choice_release(struct choice *choice)
{
    step_release(&choice->step);
    snapshots_release(&choice->snapshots);
}

static bool has_flag(const json_t *record, const char *name)
{
    return json_is_true(json_object_get(record, name));
}

static bool fail_for_none(const struct undo_request *request, struct error *error)
{
    if (request->id)
        return error_set(error, "There is no step %s any more. /redo list shows what is saved.",
                         request->id);
    if (request->direction == DIRECTION_REDO)
        return error_set(error, "There is nothing to redo. /redo list shows all that is saved.");
    return error_set(error, "There is no recorded turn that changed this project, unless it "
                            "belongs to another dgc that is running.");
}

/* Passes over turns that prove to have changed nothing, as one that was cut off may. */
static bool choose(const struct undo_request *request, struct choice *choice, struct error *error)
{
    struct snapshots *snapshots = &choice->snapshots;
    if (!recorder_open_store(request->recorder, snapshots, error))
        return false;
    AUTO_JSON json_t *as_found = json_deep_copy(snapshots->index);
    for (;;) {
        json_t *record =
            request->id ? timeline_find(snapshots, request->direction, request->id)
                        : timeline_last(snapshots, request->direction, request->recorder->launch);
        choice->record = record;
        if (record && (!checkpoint_recover(snapshots, record, error) ||
                       !timeline_load(snapshots, record, &choice->step, error)))
            return false;
        if (!record || !step_is_empty(&choice->step) || timeline_has_notes(record))
            break;
        timeline_remove(snapshots, request->direction, json_get_text(record, "id"));
        step_release(&choice->step);
    }
    if ((request->recorder->gaps || !json_equal(as_found, snapshots->index)) &&
        !snapshots_save(snapshots, error))
        return false;
    return choice->record || fail_for_none(request, error);
}

static void add_list(struct buffer *out, const char *start, const struct strings *paths)
{
    AUTO_FREE char *list = strings_summary(paths, LISTED);
    if (!paths->count)
        return;
    buffer_format(out, "%s: ", start);
    changes_add_name(out, list);
    buffer_add_text(out, ".\n");
}

static void add_remarks(const struct choice *choice, const struct strings *unrecorded,
                        struct buffer *out)
{
    const json_t *remarks = json_object_get(choice->record, "remarks");
    const char *gap = json_get_text(choice->record, "gap");
    AUTO(strings) paths = {0};
    const char *path = NULL;
    json_t *value = NULL;
    strings_extend(&paths, unrecorded);
    json_object_foreach (json_object_get(choice->record, "unrecorded"), path, value)
        strings_add(&paths, path);
    strings_sort_unique(&paths);
    add_list(out, "Changed too, but ignored, over 16 MiB or unreadable, and so not recorded",
             &paths);
    if (gap)
        buffer_format(out, "Part of that turn was not recorded: %s.\n", gap);
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        changes_add_name(out, json_string_value(json_array_get(remarks, i)));
        buffer_add_char(out, '\n');
    }
}

static json_t *describe(const struct choice *choice, const struct strings *unrecorded)
{
    const json_t *record = choice->record;
    AUTO(buffer) remarks = {0};
    add_remarks(choice, unrecorded, &remarks);
    return json_pack(
        "{sO* sO* sO* sO* sb so}", "id", json_object_get(record, "id"), "conversation",
        json_object_get(record, "conversation"), "prompt", json_object_get(record, "prompt"), "gap",
        step_is_empty(&choice->step) ? json_object_get(record, "gap") : NULL, "unfinished",
        has_flag(record, "unfinished"), "remarks", json_text(remarks.data));
}

json_t *undo_show(const struct undo_request *request, struct error *error)
{
    AUTO(choice) choice = {0};
    AUTO(buffer) diff = {0};
    AUTO(strings) unrecorded = {0};
    if (!choose(request, &choice, error) ||
        !step_write_diff(&choice.snapshots, &choice.step, &diff, &unrecorded, error))
        return NULL;
    json_t *shown = describe(&choice, &unrecorded);
    json_set_text(shown, "diff", diff.data);
    return shown;
}

static bool plan(const struct undo_request *request, struct choice *choice,
                 struct reversal *reversal, struct error *error)
{
    if (!choose(request, choice, error))
        return false;
    *reversal =
        (struct reversal){&choice->snapshots,
                          &choice->step,
                          .is_unfinished = has_flag(choice->record, "unfinished"),
                          .is_exact = has_flag(choice->record, "exact"),
                          .lacks_folders = text_is_empty(json_get_text(choice->record, "launch")),
                          .overwrites = request->overwrite};
    return reversal_plan(reversal, error);
}

static void set_list(json_t *object, const char *key, const struct strings *paths)
{
    AUTO_FREE char *text = strings_summary(paths, LISTED);
    json_set_text(object, key, text);
}

json_t *undo_preview(const struct undo_request *request, struct error *error)
{
    AUTO(choice) choice = {0};
    AUTO(reversal) reversal = {0};
    if (!plan(request, &choice, &reversal, error))
        return NULL;
    json_t *preview = describe(&choice, &reversal.unrecorded);
    set_list(preview, "edited", &reversal.edited);
    set_list(preview, "obstacles", &reversal.obstacles);
    json_object_set_new(preview, "moved", json_boolean(reversal.suspects_moves));
    json_object_set_new(preview, "can_change",
                        json_boolean(reversal.changes.count || reversal.edited.count));
    const char *branch = json_get_text(choice.record, "branch");
    AUTO_FREE char *now = timeline_branch(choice.snapshots.host);
    if (branch && now && !text_equal(branch, now))
        json_set_text(preview, "branch", branch);
    return preview;
}

static bool is_in_bulk(const struct reversal *reversal, const char *path)
{
    for (size_t i = 0; i < reversal->bulk.count; i++) {
        if (path_within(path, reversal->bulk.items[i]))
            return true;
    }
    return false;
}

static void list_done(const struct reversal *reversal, struct buffer *done)
{
    const struct changes files = {reversal->changes.items, .count = reversal->listed};
    AUTO(step) folders = {0};
    changes_list(&files, LISTED, done);
    for (size_t i = 0; i < reversal->bulk.count; i++) {
        buffer_add_text(done, "deleted ");
        changes_add_name(done, reversal->bulk.items[i]);
        buffer_add_text(done, "/\n");
    }
    /* A folder that came or went with its files needs no line, and these entries say which did. */
    for (size_t i = 0; i < reversal->changes.count; i++) {
        const struct entry file = {reversal->changes.items[i].path, .mode = S_IFREG};
        step_add(&folders, &file, &file);
    }
    for (size_t i = 0; i < reversal->folders.count; i++) {
        struct folder *folder = &reversal->folders.items[i];
        if (!is_in_bulk(reversal, folder->path))
            folders_describe(&(struct folders){folder, 1}, &folders);
    }
    step_sort(&folders);
    step_write_folders(&folders, "", done);
}

static void list_left(const struct restore *restore, struct buffer *out)
{
    const struct reversal *reversal = restore->reversal;
    if (!reversal->overwrites)
        add_list(out, "Left as they are", &reversal->edited);
    add_list(out, "Not restored", &reversal->obstacles);
    if (restore->left_id)
        buffer_format(out, "/redo %s has the versions that were not restored.\n", restore->left_id);
    if (reversal->overwrites && reversal->edited.count && reversal->changes.count)
        buffer_format(out, "The later edits are saved, and %s brings them back.\n",
                      restore->direction == DIRECTION_UNDO ? "/redo" : "/undo");
}

json_t *undo_apply(const struct undo_request *request, struct error *error)
{
    AUTO(choice) choice = {0};
    AUTO(reversal) reversal = {0};
    AUTO(buffer) done = {0};
    AUTO(buffer) remarks = {0};
    if (!plan(request, &choice, &reversal, error))
        return NULL;
    /* The record goes with the restore, and this keeps its text alive. */
    AUTO_JSON json_t *record = json_incref(choice.record);
    struct restore restore = {&reversal, &request->recorder->context->config->settings.policy,
                              request->direction, .author = recorder_author(request->recorder)};
    restore.author.id = json_get_text(record, "id");
    restore.author.prompt = json_get_text(record, "prompt");
    if (!restore_apply(&restore, error))
        return NULL;
    list_done(&reversal, &done);
    list_left(&restore, &remarks);
    add_remarks(&choice, &reversal.unrecorded, &remarks);
    return json_pack("{so so}", "done", json_text(done.data), "remarks", json_text(remarks.data));
}

json_t *undo_list_saved(const struct undo_request *request, struct error *error)
{
    AUTO(snapshots) snapshots = {0};
    AUTO(buffer) out = {0};
    if (!recorder_open_store(request->recorder, &snapshots, error))
        return NULL;
    const json_t *records = timeline_records(&snapshots, DIRECTION_REDO);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        AUTO(step) step = {0};
        AUTO(strings) paths = {0};
        AUTO(error) cause = {0};
        timeline_load(&snapshots, record, &step, &cause);
        step_list(&step, &paths);
        if (!paths.count)
            step_list_folders(&step, &paths);
        AUTO_FREE char *list = strings_summary(&paths, LISTED_IN_A_ROW);
        buffer_format(&out, "%s  %s \"%s\": ", json_get_text(record, "id"),
                      has_flag(record, "aside") ? "set aside from" : "undone",
                      json_get_text(record, "prompt"));
        changes_add_name(&out, cause.message ? cause.message : list);
        buffer_add_char(&out, '\n');
    }
    return json_text(out.data);
}

bool undo_is_allowed(const struct config *config, struct error *error)
{
    return transaction_is_allowed(&config->settings.policy, error);
}
