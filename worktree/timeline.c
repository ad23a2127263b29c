#include "worktree/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "sandbox/git/layout.h"

enum {
    PROMPT_LENGTH = 100,
    ID_BYTES = 4,
};

static char *launch_directory(const struct host *host, const char *launch)
{
    AUTO_FREE char *store = host_project_state(host, "checkpoints");
    return xformat("%s/running/%s", store, launch);
}

int timeline_enter(const struct host *host, const char *launch)
{
    AUTO_FREE char *directory = launch_directory(host, launch);
    return directory_await_lock(directory, NULL);
}

void timeline_leave(const struct host *host, const char *launch, int *lock)
{
    AUTO_FREE char *directory = launch_directory(host, launch);
    rmdir(directory);
    fd_close(lock);
}

/* The mark of a dgc that was killed is removed on the way. */
static bool is_running(const struct host *host, const char *launch)
{
    if (!launch || !path_is_plain(launch))
        return false;
    AUTO_FREE char *directory = launch_directory(host, launch);
    AUTO_CLOSE int lock = directory_lock(AT_FDCWD, directory);
    if (lock < 0)
        return errno == EWOULDBLOCK;
    rmdir(directory);
    return false;
}

char *timeline_branch(const struct host *host)
{
    AUTO(git_layout) layout = {0};
    git_layout_find_on(&layout, host, host->project, NULL);
    AUTO_FREE char *head = layout.common_dir ? git_read_head(layout.pointer.real) : NULL;
    const char *branch = head ? text_after(head, "ref: refs/heads/") : NULL;
    /* The name must still compare equal after it has been through JSON. */
    AUTO_JSON json_t *name = json_text(branch ? branch : head);
    return head ? text_trimmed(json_string_value(name)) : NULL;
}

json_t *timeline_records(const struct snapshots *snapshots, enum direction direction)
{
    return direction == DIRECTION_UNDO ? snapshots_turns(snapshots) : snapshots_undone(snapshots);
}

/* Returns the index of the record `id`, or one past the end if there is none. */
static size_t index_of(const json_t *records, const char *id)
{
    size_t index = 0;
    while (index < json_array_size(records) &&
           !text_equal(json_get_text(json_array_get(records, index), "id"), id))
        index++;
    return index;
}

json_t *timeline_find(const struct snapshots *snapshots, enum direction direction, const char *id)
{
    const json_t *records = timeline_records(snapshots, direction);
    return json_array_get(records, index_of(records, id));
}

json_t *timeline_last(const struct snapshots *snapshots, enum direction direction,
                      const char *launch)
{
    const json_t *records = timeline_records(snapshots, direction);
    json_t *of_ended = NULL;
    for (size_t i = json_array_size(records); i-- > 0;) {
        json_t *record = json_array_get(records, i);
        const char *owner = json_get_text(record, "launch");
        if (json_is_true(json_object_get(record, "aside")))
            continue;
        if (text_equal(owner, launch))
            return record;
        if (!of_ended && !is_running(snapshots->host, owner))
            of_ended = record;
    }
    return of_ended;
}

json_t *timeline_ensure(struct snapshots *snapshots, enum direction direction,
                        const struct author *author)
{
    AUTO_FREE char *id = author->id ? xstrdup(author->id) : random_hex(ID_BYTES);
    json_t *record = timeline_find(snapshots, direction, id);
    if (record)
        return record;
    AUTO_FREE char *title = text_first_line(author->prompt, PROMPT_LENGTH);
    record = json_pack("{ss ss so so}", "id", id, "launch", author->launch, "conversation",
                       json_text(author->conversation), "prompt", json_text(title));
    json_array_append_new(timeline_records(snapshots, direction), record);
    return record;
}

void timeline_remove(struct snapshots *snapshots, enum direction direction, const char *id)
{
    json_t *records = timeline_records(snapshots, direction);
    json_array_remove(records, index_of(records, id));
}

bool timeline_set_aside(struct snapshots *snapshots, const struct author *author,
                        const struct step *step, const char **id, struct error *error)
{
    AUTO(step) stored = {0};
    for (size_t i = 0; i < step->before.count; i++) {
        const struct entry *old = &step->before.entries[i];
        if (old->hash)
            step_add(&stored, old, manifest_find(&step->after, old->path));
    }
    *id = NULL;
    if (step_is_empty(&stored))
        return true;
    step_sort(&stored);
    const struct author anew = {author->launch, author->conversation, .prompt = author->prompt};
    json_t *record = timeline_ensure(snapshots, DIRECTION_REDO, &anew);
    json_object_set_new(record, "aside", json_true());
    json_object_set_new(record, "exact", json_true());
    if (!timeline_store(snapshots, record, &stored, error)) {
        timeline_remove(snapshots, DIRECTION_REDO, json_get_text(record, "id"));
        return false;
    }
    *id = json_get_text(record, "id");
    return true;
}

bool timeline_load(const struct snapshots *snapshots, const json_t *record, struct step *step,
                   struct error *error)
{
    AUTO(step) scans = {0};
    /* The first format has no launch, and names two whole snapshots. */
    struct step *sides = json_get_text(record, "launch") ? step : &scans;
    if (!json_get_text(record, "after"))
        return true;
    if (!snapshots_load(snapshots, json_get_text(record, "before"), &sides->before, error) ||
        !snapshots_load(snapshots, json_get_text(record, "after"), &sides->after, error))
        return false;
    if (sides == &scans)
        step_compare(step, &scans.before, &scans.after, NULL);
    return true;
}

bool timeline_store(struct snapshots *snapshots, json_t *record, const struct step *step,
                    struct error *error)
{
    if (step_is_empty(step)) {
        json_object_del(record, "before");
        json_object_del(record, "after");
        return true;
    }
    AUTO_FREE char *before = snapshots_put(snapshots, &step->before, error);
    AUTO_FREE char *after = before ? snapshots_put(snapshots, &step->after, error) : NULL;
    if (!after)
        return false;
    json_set_text(record, "before", before);
    json_set_text(record, "after", after);
    return true;
}

bool timeline_has_notes(const json_t *record)
{
    return json_get_text(record, "gap") || json_object_get(record, "remarks") ||
           json_object_get(record, "unrecorded");
}

void timeline_remark(json_t *record, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    AUTO_JSON json_t *remark = json_text(text);
    json_t *remarks = json_ensure(record, "remarks", JSON_ARRAY);
    if (!json_list_has(remarks, remark))
        json_array_append(remarks, remark);
}
