#include "worktree/checkpoint.h"

#include "base/directory.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "sandbox/obeyed.h"
#include "worktree/bulk.h"

enum {
    PROMPT_LENGTH = 100
};

bool checkpoint_begin(struct snapshots *snapshots, const char *id, const char *conversation,
                      const char *prompt, struct error *error)
{
    AUTO(manifest) manifest = {0};
    AUTO_FREE char *title = text_first_line(prompt, PROMPT_LENGTH);
    const char *name = snapshots_take(snapshots, NULL, &manifest, error);
    if (!name)
        return false;
    json_array_append_new(snapshots_turns(snapshots),
                          json_pack("{ss ss so ss}", "id", id, "conversation", conversation,
                                    "prompt", json_text(title), "before", name));
    return snapshots_save(snapshots, error);
}

/* Returns the index of the turn `id`, or one past the end if there is none. */
static size_t index_of(const json_t *turns, const char *id)
{
    size_t index = 0;
    while (index < json_array_size(turns) &&
           !text_equal(json_get_text(json_array_get(turns, index), "id"), id))
        index++;
    return index;
}

static bool is_same(const struct entry *before, const struct entry *after)
{
    if (!before || !after || version_mode(before->mode) != version_mode(after->mode))
        return false;
    if (before->hash || after->hash)
        return text_equal(before->hash, after->hash);
    return before->size == after->size && before->modified_ns == after->modified_ns;
}

/* What either side left out is no change: a file that is no longer ignored is not new. */
static void list_changed(const struct manifest *before, const struct manifest *after,
                         struct strings *paths)
{
    for (size_t i = 0; i < before->count; i++) {
        const struct entry *entry = &before->entries[i];
        if (!is_same(entry, manifest_find(after, entry->path)) &&
            !manifest_leaves_out(after, entry->path) && !S_ISDIR(entry->mode))
            strings_add(paths, entry->path);
    }
    for (size_t i = 0; i < after->count; i++) {
        const struct entry *entry = &after->entries[i];
        if ((entry_is_content(entry) || entry_is_bulk(entry)) &&
            !manifest_find(before, entry->path) && !manifest_leaves_out(before, entry->path))
            strings_add(paths, entry->path);
    }
    strings_sort(paths);
}

/* One turn's two snapshots. */
struct comparison {
    struct manifest before;
    struct manifest after;
    /* This name is borrowed from the store's index. */
    const char *after_name;
    struct strings paths;
};

static void comparison_release(struct comparison *comparison)
{
    manifest_release(&comparison->before);
    manifest_release(&comparison->after);
    strings_release(&comparison->paths);
}

/* Lists what the turn changed. If its end was never recorded, it takes a snapshot for that. */
static bool compare(struct snapshots *snapshots, const json_t *turn, struct comparison *comparison,
                    struct error *error)
{
    if (!snapshots_load(snapshots, json_get_text(turn, "before"), &comparison->before, error))
        return false;
    comparison->after_name = json_get_text(turn, "after");
    if (!comparison->after_name)
        comparison->after_name =
            snapshots_take(snapshots, &comparison->before, &comparison->after, error);
    else if (!snapshots_load(snapshots, comparison->after_name, &comparison->after, error))
        return false;
    if (!text_equal(comparison->after_name, json_get_text(turn, "before")))
        list_changed(&comparison->before, &comparison->after, &comparison->paths);
    return comparison->after_name != NULL;
}

bool checkpoint_end(struct snapshots *snapshots, const char *id, struct error *error)
{
    json_t *turn =
        json_array_get(snapshots_turns(snapshots), index_of(snapshots_turns(snapshots), id));
    AUTO(comparison) comparison = {0};
    if (!turn)
        return true;
    if (!compare(snapshots, turn, &comparison, error))
        return false;
    if (!comparison.paths.count)
        return checkpoint_forget(snapshots, id, error);
    json_set_text(turn, "after", comparison.after_name);
    return snapshots_save(snapshots, error);
}

bool checkpoint_forget(struct snapshots *snapshots, const char *id, struct error *error)
{
    json_array_remove(snapshots_turns(snapshots), index_of(snapshots_turns(snapshots), id));
    return snapshots_save(snapshots, error);
}

static bool read_changes(struct snapshots *snapshots, const struct comparison *comparison,
                         struct checkpoint *checkpoint, struct error *error)
{
    for (size_t i = 0; i < comparison->paths.count; i++) {
        const char *path = comparison->paths.items[i];
        const struct entry *old = manifest_find(&comparison->before, path);
        const struct entry *new = manifest_find(&comparison->after, path);
        AUTO(version) before = {0};
        AUTO(version) after = {0};
        if (new &&entry_is_bulk(new))
            strings_add(&checkpoint->bulk, path);
        else if ((old && !old->hash) || (new && !new->hash))
            strings_add(&checkpoint->unrecorded, path);
        else if (!objects_get(&snapshots->objects, old, &before, error) ||
                 !objects_get(&snapshots->objects, new, &after, error) ||
                 !changes_add(&checkpoint->changes, path, &before, &after, error))
            return false;
    }
    return true;
}

static void list_hashes(const struct manifest *manifest, struct manifest *hashes)
{
    AUTO(strings) list = {0};
    for (size_t i = 0; i < manifest->count; i++) {
        if (manifest->entries[i].hash)
            strings_add(&list, manifest->entries[i].hash);
    }
    manifest_add_paths(hashes, &list);
}

/*
 * Finds unknown content that is older than the turn, or that appeared as an unrecorded file went.
 */
static void find_irreplaceable(const struct snapshots *snapshots,
                               const struct comparison *comparison, struct checkpoint *checkpoint)
{
    AUTO(manifest) known = {0};
    AUTO(strings) found = {0};
    bool lost_unrecorded = false;
    list_hashes(&comparison->before, &known);
    for (size_t i = 0; i < checkpoint->unrecorded.count; i++)
        lost_unrecorded =
            lost_unrecorded || !manifest_find(&comparison->after, checkpoint->unrecorded.items[i]);
    for (size_t i = 0; i < checkpoint->changes.count; i++) {
        const struct change *change = &checkpoint->changes.items[i];
        const struct entry *entry = manifest_find(&comparison->after, change->path);
        if (entry && S_ISREG(entry->mode) && !manifest_find(&known, entry->hash) &&
            (manifest_predates(&comparison->before, entry->modified_ns) ||
             (lost_unrecorded && !change->before.mode)))
            strings_add(&found, change->path);
    }
    for (size_t i = 0; i < checkpoint->bulk.count; i++) {
        const struct bulk bulk = {snapshots->host, snapshots->hidden, checkpoint->bulk.items[i]};
        if (lost_unrecorded || checkpoint->unfinished ||
            !bulk_is_from(&bulk, comparison->before.taken_ns, comparison->after.taken_ns))
            strings_add(&checkpoint->doubtful_bulk, bulk.path);
    }
    manifest_add_paths(&checkpoint->irreplaceable, &found);
}

/* What an obeyed link leads to is obeyed too, whatever its own name is. */
static void mark_link_targets(const char *project, const struct manifest *after,
                              struct changes *changes)
{
    for (size_t i = 0; i < after->count; i++) {
        const struct entry *entry = &after->entries[i];
        const char *program = S_ISLNK(entry->mode) ? obeyed_by(entry->path) : NULL;
        AUTO_FREE char *link = program ? path_join(project, entry->path) : NULL;
        AUTO_FREE char *real = link ? route_real_path(link) : NULL;
        const char *target = real ? path_below(real, project) : NULL;
        for (size_t j = 0; target && j < changes->count; j++) {
            if (!*target || path_within(changes->items[j].path, target))
                changes->items[j].obeyed_by = program;
        }
    }
}

bool checkpoint_load_last(struct snapshots *snapshots, struct checkpoint *checkpoint,
                          struct error *error)
{
    const json_t *turns = snapshots_turns(snapshots);
    for (size_t i = json_array_size(turns); i-- > 0;) {
        const json_t *turn = json_array_get(turns, i);
        AUTO(comparison) comparison = {0};
        if (!compare(snapshots, turn, &comparison, error))
            return false;
        if (!comparison.paths.count)
            continue;
        *checkpoint = (struct checkpoint){
            xstrdup(json_get_text(turn, "id")), xstrdup(json_get_text(turn, "conversation")),
            xstrdup(json_get_text(turn, "prompt")), .unfinished = !json_get_text(turn, "after")};
        bool read = read_changes(snapshots, &comparison, checkpoint, error);
        find_irreplaceable(snapshots, &comparison, checkpoint);
        mark_link_targets(snapshots->host->project, &comparison.after, &checkpoint->changes);
        return read;
    }
    return error_set(error, "There is no recorded turn that changed this project.");
}

bool checkpoint_reverse(struct checkpoint *checkpoint, const struct host *host, bool overwrite,
                        struct changes *undoing, struct strings *edited, struct error *error)
{
    AUTO_CLOSE int root = directory_open_real(host->project);
    for (size_t i = 0; i < checkpoint->changes.count; i++) {
        struct change *change = &checkpoint->changes.items[i];
        AUTO(version) now = {0};
        if (!version_read(&now, root, change->path, error))
            return false;
        if (version_equal(&now, &change->before))
            continue;
        bool later = checkpoint->unfinished || !version_equal(&now, &change->after) ||
                     manifest_find(&checkpoint->irreplaceable, change->path);
        if (later)
            strings_add(edited, change->path);
        if ((!later || overwrite) &&
            !changes_add(undoing, change->path, &now, &change->before, error))
            return false;
    }
    strings_extend(edited, &checkpoint->doubtful_bulk);
    return true;
}

void checkpoint_remove_bulk(const struct snapshots *snapshots, const struct checkpoint *checkpoint,
                            bool overwrite, struct buffer *done)
{
    for (size_t i = 0; i < checkpoint->bulk.count; i++) {
        const struct bulk bulk = {snapshots->host, snapshots->hidden, checkpoint->bulk.items[i]};
        AUTO(error) error = {0};
        if (!overwrite && strings_contain(&checkpoint->doubtful_bulk, bulk.path))
            continue;
        AUTO_FREE char *line = bulk_remove(&bulk, &error)
                                   ? xformat("deleted %s/", bulk.path)
                                   : xformat("Not undone: %s", error.message);
        changes_add_name(done, line);
        buffer_add_char(done, '\n');
    }
}

void checkpoint_release(struct checkpoint *checkpoint)
{
    free_pointer(&checkpoint->id);
    free_pointer(&checkpoint->conversation);
    free_pointer(&checkpoint->prompt);
    changes_release(&checkpoint->changes);
    strings_release(&checkpoint->unrecorded);
    manifest_release(&checkpoint->irreplaceable);
    strings_release(&checkpoint->bulk);
    strings_release(&checkpoint->doubtful_bulk);
}
