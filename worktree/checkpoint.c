#include "worktree/checkpoint.h"

#include "base/path.h"
#include "base/text.h"
#include "worktree/capture.h"

/*
 * While a turn is under way, its record names these snapshots. The first has the ignore rules that
 * hold for the whole turn, so that it cannot hide a file by ignoring it.
 */
#define FIRST_SCAN "first"
#define OPEN_SCAN "open"
#define OPEN_FILES "open_files"

enum {
    LISTED = 20
};

static bool has_open_span(const json_t *record)
{
    return json_get_text(record, OPEN_SCAN) || json_get_text(record, OPEN_FILES);
}

bool checkpoint_is_open(const struct snapshots *snapshots, const struct author *turn)
{
    return has_open_span(timeline_find(snapshots, DIRECTION_UNDO, turn->id));
}

/* Leaves the zeroed `manifest` as it is if the record has no such snapshot. */
static bool load_named(const struct snapshots *snapshots, const json_t *record, const char *key,
                       struct manifest *manifest, struct error *error)
{
    const char *name = json_get_text(record, key);
    return !name || snapshots_load(snapshots, name, manifest, error);
}

/* An ignored file cannot be taken back, but the user who tries to must hear of it. */
static void note_unrecorded(json_t *record, const struct manifest *then, const struct manifest *now,
                            const struct manifest *except)
{
    for (size_t i = 0; i < then->count; i++) {
        const struct entry *old = &then->entries[i];
        const struct entry *new =
            !old->mode && old->modified_ns ? manifest_find(now, old->path) : NULL;
        if (!new || new->modified_ns == old->modified_ns || manifest_find(except, old->path))
            continue;
        AUTO_JSON json_t *name = json_text(old->path);
        json_object_set_new(json_ensure(record, "unrecorded", JSON_OBJECT), json_string_value(name),
                            json_true());
    }
}

/* Finds what changed in the project since the open scan, but for the paths in `except`. */
static bool compare_project(struct snapshots *snapshots, json_t *record,
                            const struct manifest *except, struct step *span, struct error *error)
{
    const char *opening = json_get_text(record, OPEN_SCAN);
    bool is_first = text_equal(opening, json_get_text(record, FIRST_SCAN));
    AUTO(manifest) first = {0};
    AUTO(manifest) later = {0};
    AUTO(manifest) now = {0};
    AUTO(error) cause = {0};
    if (!load_named(snapshots, record, FIRST_SCAN, &first, error))
        return false;
    const char *closing = snapshots_take(snapshots, &first, &now, &cause);
    if (text_equal(opening, closing)) {
        span->before.taken_ns = span->after.taken_ns = now.taken_ns;
        return true;
    }
    if (!is_first && !load_named(snapshots, record, OPEN_SCAN, &later, error))
        return false;
    const struct manifest *then = is_first ? &first : &later;
    if (!closing) {
        manifest_release(&now);
        if (!capture_project(snapshots, &first, then, &now, error))
            return false;
        timeline_remark(record, "Its larger new files were not recorded: %s.", cause.message);
    }
    step_compare(span, then, &now, except);
    note_unrecorded(record, then, &now, except);
    return true;
}

/* Finds what changed in the span that is open. */
static bool compare_span(struct snapshots *snapshots, json_t *record, struct step *span,
                         struct error *error)
{
    AUTO(manifest) files = {0};
    if (!load_named(snapshots, record, OPEN_FILES, &files, error) ||
        (json_get_text(record, OPEN_SCAN) &&
         !compare_project(snapshots, record, &files, span, error)))
        return false;
    if (!files.count)
        return true;
    AUTO(step) of_files = {0};
    AUTO(step) overtaken = {0};
    if (!capture_changes(snapshots, &files, &of_files, error))
        return false;
    step_append(span, &of_files, &overtaken);
    return true;
}

static bool note_overtaken(struct snapshots *snapshots, json_t *record, const struct author *turn,
                           const struct step *overtaken, struct error *error)
{
    AUTO(strings) paths = {0};
    const char *id = NULL;
    if (!timeline_set_aside(snapshots, turn, overtaken, &id, error))
        return false;
    step_list(overtaken, &paths);
    AUTO_FREE char *list = strings_summary(&paths, LISTED);
    if (paths.count)
        timeline_remark(record,
                        "Edited between two of its tool calls, and taken back only as far "
                        "as that edit: %s.",
                        list);
    if (id)
        timeline_remark(record, "/redo %s has them as they were before the turn.", id);
    return true;
}

static bool has_bulk(const struct step *step)
{
    for (size_t i = 0; i < step->after.count; i++) {
        if (entry_is_bulk(&step->after.entries[i]))
            return true;
    }
    return false;
}

/* A turn's branch follows its own commands, but not the user's between them. */
static void note_branch(const struct host *host, json_t *record, bool is_first_change)
{
    AUTO_FREE char *branch = timeline_branch(host);
    const char *opening = json_get_text(record, "open_branch");
    if (branch && (is_first_change || text_equal(json_get_text(record, "branch"), opening)))
        json_set_text(record, "branch", branch);
    if (branch && opening && !text_equal(branch, opening) && !json_object_get(record, "unfinished"))
        timeline_remark(record, "That turn went from %s to %s, and /undo does not switch back.",
                        opening, branch);
}

static bool close_span(struct snapshots *snapshots, json_t *record, const struct author *turn,
                       struct error *error)
{
    AUTO(step) span = {0};
    AUTO(step) step = {0};
    AUTO(step) overtaken = {0};
    if (!has_open_span(record))
        return true;
    if (!compare_span(snapshots, record, &span, error) ||
        !timeline_load(snapshots, record, &step, error))
        return false;
    note_branch(snapshots->host, record, step_is_empty(&step));
    /* Only the time of the span's end tells of what it wrote into a bulk folder. */
    if (!step_is_empty(&span) || has_bulk(&step)) {
        step_append(&step, &span, &overtaken);
        if (!note_overtaken(snapshots, record, turn, &overtaken, error) ||
            !timeline_store(snapshots, record, &step, error))
            return false;
    }
    json_object_del(record, OPEN_SCAN);
    json_object_del(record, OPEN_FILES);
    json_object_del(record, "open_branch");
    return true;
}

/* Adds the files that the turn has changed and that `scan` lacks, such as an ignored one. */
static bool add_unscanned(const struct snapshots *snapshots, const json_t *record,
                          const struct manifest *scan, struct strings *paths, struct error *error)
{
    AUTO(step) step = {0};
    if (!timeline_load(snapshots, record, &step, error))
        return false;
    for (size_t i = 0; i < step.after.count; i++) {
        const struct entry *changed = &step.after.entries[i];
        const struct entry *scanned = manifest_find(scan, changed->path);
        if (changed->hash && !(scanned && scanned->hash))
            strings_add(paths, changed->path);
    }
    return true;
}

static bool open_scan(struct snapshots *snapshots, json_t *record, struct strings *paths,
                      struct error *error)
{
    AUTO(manifest) first = {0};
    AUTO(manifest) now = {0};
    bool is_first = !json_get_text(record, FIRST_SCAN);
    if (!load_named(snapshots, record, FIRST_SCAN, &first, error))
        return false;
    const char *name = snapshots_take(snapshots, is_first ? NULL : &first, &now, error);
    if (!name)
        return false;
    if (is_first)
        json_set_text(record, FIRST_SCAN, name);
    json_set_text(record, OPEN_SCAN, name);
    return add_unscanned(snapshots, record, &now, paths, error);
}

static bool open_files(struct snapshots *snapshots, json_t *record, const struct strings *paths,
                       struct error *error)
{
    AUTO(manifest) files = {0};
    if (!capture_files(snapshots, paths, &files, error))
        return false;
    AUTO_FREE char *name = files.count ? snapshots_put(snapshots, &files, error) : NULL;
    if (name)
        json_set_text(record, OPEN_FILES, name);
    return name || !files.count;
}

/* A write to ignore rules can hide files. */
static bool has_ignore_rules(const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (text_equal(path_name(path), ".gitignore") || text_ends_with(path, "/info/exclude"))
            return true;
    }
    return false;
}

static bool open_span(struct snapshots *snapshots, json_t *record, const struct coverage *coverage,
                      struct error *error)
{
    AUTO(strings) paths = {0};
    AUTO_FREE char *branch = timeline_branch(snapshots->host);
    if (branch)
        json_set_text(record, "open_branch", branch);
    strings_extend(&paths, &coverage->paths);
    bool scanned = !(coverage->whole || has_ignore_rules(&paths)) ||
                   open_scan(snapshots, record, &paths, error);
    return open_files(snapshots, record, &paths, scanned ? error : NULL) && scanned;
}

bool checkpoint_switch(struct snapshots *snapshots, const struct author *turn,
                       const struct coverage *coverage, struct error *error)
{
    json_t *record = timeline_ensure(snapshots, DIRECTION_UNDO, turn);
    if (!close_span(snapshots, record, turn, error))
        return false;
    bool opened = (!coverage->whole && !coverage->paths.count) ||
                  open_span(snapshots, record, coverage, error);
    return snapshots_save(snapshots, opened ? error : NULL) && opened;
}

static void name_changes_between(struct snapshots *snapshots, json_t *record)
{
    AUTO(manifest) first = {0};
    AUTO(manifest) now = {0};
    AUTO(manifest) own = {0};
    AUTO(step) step = {0};
    AUTO(step) others = {0};
    AUTO(strings) paths = {0};
    if (!load_named(snapshots, record, FIRST_SCAN, &first, NULL) ||
        !timeline_load(snapshots, record, &step, NULL) ||
        !snapshots_take(snapshots, &first, &now, NULL))
        return;
    step_list(&step, &paths);
    manifest_add_paths(&own, &paths);
    strings_release(&paths);
    step_compare(&others, &first, &now, &own);
    step_list(&others, &paths);
    AUTO_FREE char *list = strings_summary(&paths, LISTED);
    if (paths.count)
        timeline_remark(record,
                        "Changed between its tool calls, by a background job or by you, "
                        "and so no part of it: %s.",
                        list);
}

/* A turn may seem empty only because it worked where no scan looks, so the one before says that. */
static void drop_empty_turn(struct snapshots *snapshots, const struct author *turn,
                            bool has_scanned)
{
    timeline_remove(snapshots, DIRECTION_UNDO, turn->id);
    json_t *earlier = has_scanned ? timeline_last(snapshots, DIRECTION_UNDO, turn->launch) : NULL;
    if (earlier)
        timeline_remark(earlier,
                        "A later turn ran commands that changed no recorded file. Anything "
                        "that they did in an ignored folder or in .git stays.");
}

bool checkpoint_end(struct snapshots *snapshots, const struct author *turn, bool had_jobs,
                    struct error *error)
{
    json_t *record = timeline_find(snapshots, DIRECTION_UNDO, turn->id);
    if (!record)
        return true;
    if (!close_span(snapshots, record, turn, error))
        return false;
    bool has_scanned = json_get_text(record, FIRST_SCAN) != NULL;
    if (had_jobs && has_scanned)
        name_changes_between(snapshots, record);
    json_object_del(record, FIRST_SCAN);
    if (!json_get_text(record, "after") && !timeline_has_notes(record))
        drop_empty_turn(snapshots, turn, has_scanned);
    return snapshots_save(snapshots, error);
}

void checkpoint_note_gap(struct snapshots *snapshots, const struct author *turn, const char *cause)
{
    json_t *record = timeline_ensure(snapshots, DIRECTION_UNDO, turn);
    /* A scan that could not be closed in time misses nothing, but takes in too much. */
    if (json_get_text(record, OPEN_SCAN))
        json_object_set_new(record, "unfinished", json_true());
    else
        json_set_text(record, "gap", cause);
}

bool checkpoint_recover(struct snapshots *snapshots, json_t *record, struct error *error)
{
    /* In the first format, a turn that was cut off has only its `before`. */
    if (!json_get_text(record, "launch") && !json_get_text(record, "after")) {
        json_set_text(record, FIRST_SCAN, json_get_text(record, "before"));
        json_set_text(record, OPEN_SCAN, json_get_text(record, "before"));
        json_set_text(record, "launch", "");
        json_object_del(record, "before");
    }
    if (!has_open_span(record))
        return true;
    const struct author turn = {json_get_text(record, "launch"),
                                json_get_text(record, "conversation"), json_get_text(record, "id"),
                                json_get_text(record, "prompt")};
    json_object_set_new(record, "unfinished", json_true());
    /* The user may have switched branch since, so the turn's is the one that the span began on. */
    AUTO_FREE char *branch = xstrdup(json_get_text(record, "open_branch"));
    if (!close_span(snapshots, record, &turn, error))
        return false;
    if (branch)
        json_set_text(record, "branch", branch);
    json_object_del(record, FIRST_SCAN);
    return true;
}

void coverage_release(struct coverage *coverage)
{
    strings_release(&coverage->paths);
    coverage->whole = false;
}
