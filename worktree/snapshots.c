#include "worktree/snapshots.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "worktree/intake.h"
#include "worktree/room.h"
#include "worktree/scan.h"

#define MAX_FILE (16 * (int64_t)MIB)
#define MAX_TOTAL (1024 * (int64_t)MIB)

enum {
    /* Version 1 has no "undone", and each of its turns names two whole snapshots. */
    FORMAT_VERSION = 2,
    MAX_ENTRIES = 250000,
    KEPT_TURNS = 25,
    /* Emptying a snapshot of so few bytes is not worth a sync. */
    SMALL_SNAPSHOT = 16384,
    /* Sweeping reads every snapshot, so it waits until this many are no longer needed. */
    SWEEP_AT = 45,
};

static char *index_file(const struct snapshots *snapshots)
{
    return path_join(snapshots->directory, "turns.json");
}

static char *manifest_file(const struct snapshots *snapshots, const char *name)
{
    return xformat("%s/snapshots/%s", snapshots->directory, name ? name : "");
}

bool snapshots_open(struct snapshots *snapshots, struct error *error)
{
    snapshots->directory = host_project_state(snapshots->host, "checkpoints");
    snapshots->objects.directory = snapshots->objects_directory =
        path_join(snapshots->directory, "objects");
    snapshots->lock = directory_await_lock(snapshots->directory, error);
    AUTO_FREE char *manifests = manifest_file(snapshots, NULL);
    AUTO_FREE char *file = index_file(snapshots);
    if (snapshots->lock < 0 || !directory_make_private(manifests, error))
        return false;
    room_tend_reserve(snapshots->directory);
    snapshots->index = file_mode(file)
                           ? json_load_up_to(file, FORMAT_VERSION, error)
                           : json_pack("{so}", "project", json_text(snapshots->host->project));
    json_object_set_new(snapshots->index, "version", json_integer(FORMAT_VERSION));
    return snapshots->index != NULL;
}

json_t *snapshots_undone(const struct snapshots *snapshots)
{
    return json_ensure(snapshots->index, "undone", JSON_ARRAY);
}

char *snapshots_put(const struct snapshots *snapshots, const struct manifest *manifest,
                    struct error *error)
{
    AUTO_FREE char *name = random_hex(8);
    AUTO_FREE char *file = manifest_file(snapshots, name);
    return manifest_save(manifest, file, error) ? take_text(&name) : NULL;
}

json_t *snapshots_turns(const struct snapshots *snapshots)
{
    return json_ensure(snapshots->index, "turns", JSON_ARRAY);
}

bool snapshots_load(const struct snapshots *snapshots, const char *name, struct manifest *manifest,
                    struct error *error)
{
    AUTO_FREE char *file = manifest_file(snapshots, name);
    return manifest_load(manifest, file, error);
}

static bool is_worth_storing(const struct entry *entry)
{
    return entry_is_content(entry) && entry->size <= MAX_FILE;
}

static bool check_total(const struct manifest *manifest, struct error *error)
{
    int64_t total = 0;
    for (size_t i = 0; i < manifest->count; i++)
        total += is_worth_storing(&manifest->entries[i]) ? manifest->entries[i].size : 0;
    return total <= MAX_TOTAL || error_set(error, "the project has over 1 GiB that is not ignored");
}

/* Gives each entry its hash, and reads only the files that may have changed since `latest`. */
static bool fill_in(struct snapshots *snapshots, struct manifest *manifest,
                    const struct manifest *latest, bool *changed, struct error *error)
{
    AUTO_CLOSE int root = directory_open_real(snapshots->host->project);
    AUTO(intake) intake = {0};
    *changed = !latest->taken_ns || manifest->count != latest->count ||
               !json_equal(manifest->rules, latest->rules) ||
               !manifest_same_folders(manifest, latest);
    for (size_t i = 0; i < manifest->count; i++) {
        struct entry *entry = &manifest->entries[i];
        bool in_step = i < latest->count && text_equal(latest->entries[i].path, entry->path);
        struct entry *known = in_step ? &latest->entries[i] : manifest_find(latest, entry->path);
        if (manifest_is_unchanged(latest, known, entry)) {
            entry->hash = take_text(&known->hash);
            continue;
        }
        *changed = true;
        if (is_worth_storing(entry))
            intake_add(&intake, entry);
    }
    return intake_store(&intake, root, &snapshots->objects, error);
}

const char *snapshots_take(struct snapshots *snapshots, const struct manifest *earlier,
                           struct manifest *manifest, struct error *error)
{
    const struct scan scan = {snapshots->host,
                              snapshots->host->project,
                              earlier,
                              .hidden = snapshots->hidden,
                              .includes_obeyed = true,
                              .includes_folders = true,
                              .dates_left_out = true,
                              .limit = MAX_ENTRIES};
    AUTO(manifest) latest = {0};
    bool changed = false;
    if (!snapshots_load(snapshots, json_get_text(snapshots->index, "latest"), &latest, NULL))
        manifest_release(&latest);
    if (!scan_tree(&scan, manifest, error) || !check_total(manifest, error))
        return NULL;
    /* The contents are durable before any snapshot names them. */
    bool stored = fill_in(snapshots, manifest, &latest, &changed, error);
    if (!objects_commit(&snapshots->objects, stored ? error : NULL) || !stored)
        return NULL;
    AUTO_FREE char *name = changed ? snapshots_put(snapshots, manifest, error) : NULL;
    if (changed && !name)
        return NULL;
    if (changed)
        json_set_text(snapshots->index, "latest", name);
    return json_get_text(snapshots->index, "latest");
}

bool snapshots_prepare(struct snapshots *snapshots, struct error *error)
{
    AUTO(manifest) manifest = {0};
    return json_get_text(snapshots->index, "latest") ||
           (snapshots_take(snapshots, NULL, &manifest, error) && snapshots_save(snapshots, error));
}

/* Any text in a record counts as a name, so that no kind of snapshot can be forgotten here. */
static void add_names(const json_t *records, struct table *names)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (json_array_get(records, i), key, value) {
            if (json_is_string(value))
                table_add_once(names, json_string_value(value));
        }
    }
}

static bool add_hashes(const struct snapshots *snapshots, const char *name, struct table *needed)
{
    AUTO(manifest) manifest = {0};
    if (!snapshots_load(snapshots, name, &manifest, NULL))
        return false;
    for (size_t i = 0; i < manifest.count; i++) {
        const char *hash = manifest.entries[i].hash;
        if (hash)
            table_add_once(needed, hash);
    }
    return true;
}

/*
 * A snapshot lists the whole project, so one that nothing names gives back its space at once. Its
 * empty file stays, to be counted towards the next sweep. Returns how many of those there are.
 */
static size_t empty_spare(const struct snapshots *snapshots, const struct strings *names,
                          const struct table *named)
{
    size_t spare = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (table_get(named, names->items[i]))
            continue;
        spare++;
        AUTO_FREE char *file = manifest_file(snapshots, names->items[i]);
        struct stat status;
        /* A power cut must not bring back a list that names it. */
        if (lstat(file, &status) == 0 && status.st_size > SMALL_SNAPSHOT &&
            fsync(snapshots->lock) == 0 && truncate(file, 0) != 0)
            unlink(file);
    }
    return spare;
}

static void sweep(struct snapshots *snapshots)
{
    AUTO(strings) names = {0};
    AUTO(table) needed = {0};
    directory_list(snapshots->lock, "snapshots", &names);
    AUTO(table) named = {0};
    const char *latest = json_get_text(snapshots->index, "latest");
    table_add_once(&named, latest ? latest : "");
    add_names(snapshots_turns(snapshots), &named);
    add_names(snapshots_undone(snapshots), &named);
    if (empty_spare(snapshots, &names, &named) < SWEEP_AT)
        return;
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *file = manifest_file(snapshots, names.items[i]);
        if (!table_get(&named, names.items[i]))
            unlink(file);
        else if (!add_hashes(snapshots, names.items[i], &needed))
            return;
    }
    objects_sweep(&snapshots->objects, &needed);
}

bool snapshots_save(struct snapshots *snapshots, struct error *error)
{
    AUTO_FREE char *file = index_file(snapshots);
    while (json_array_size(snapshots_turns(snapshots)) > KEPT_TURNS)
        json_array_remove(snapshots_turns(snapshots), 0);
    if (!objects_commit(&snapshots->objects, error) ||
        !json_save_private(snapshots->index, file, error))
        return false;
    sweep(snapshots);
    return true;
}

void snapshots_release(struct snapshots *snapshots)
{
    objects_release(&snapshots->objects);
    json_release(&snapshots->index);
    if (snapshots->directory)
        fd_close(&snapshots->lock);
    free_pointer(&snapshots->directory);
    free_pointer(&snapshots->objects_directory);
}
