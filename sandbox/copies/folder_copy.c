#include "sandbox/copies/folder_copy.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"

enum {
    VERSION = 1,
    LISTED_NAMES = 8,
};

struct record {
    char *file;
    json_t *saved;
    /* The listings of folder.h. The record owns them. */
    json_t *host;
    json_t *inside;
};

static void record_release(struct record *record)
{
    free_pointer(&record->file);
    json_release(&record->saved);
    json_release(&record->host);
    json_release(&record->inside);
}

static bool record_load(struct record *record, const struct copy *copy, struct error *error)
{
    record->file = path_join(copy->directory, "listings.json");
    record->saved = file_mode(record->file)
                        ? json_load_versioned(record->file, VERSION, error)
                        : json_pack("{sis{}s{}}", "version", VERSION, "host", "inside");
    if (!record->saved)
        return false;
    record->host = json_copy(json_ensure(record->saved, "host", JSON_OBJECT));
    record->inside = json_copy(json_ensure(record->saved, "inside", JSON_OBJECT));
    return true;
}

static bool record_save(const struct record *record, struct error *error)
{
    AUTO_JSON json_t *value =
        json_pack("{sisOsO}", "version", VERSION, "host", record->host, "inside", record->inside);
    return json_equal(value, record->saved) || json_save_private(value, record->file, error);
}

/* Brings `*listing` up to date, and adds the names that have changed. */
static bool rescan(json_t **listing, const char *folder, struct strings *changed,
                   struct error *error)
{
    json_t *now = folder_scan(folder, *listing, error);
    if (!now)
        return false;
    folder_compare(*listing, now, changed);
    json_release(listing);
    *listing = now;
    return true;
}

/* People make a hook from a sample. Git runs none, so they are copied once and not compared. */
static void copy_samples(const struct copy *copy)
{
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, copy->place, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO(folder_entry) entry = {0};
        AUTO_FREE char *path = path_join(copy->live, names.items[i]);
        if (folder_is_sample(names.items[i]) &&
            folder_read(copy->place, names.items[i], &entry, NULL) && entry.kind != ENTRY_LINK)
            file_create_real(path, entry.kind == ENTRY_PROGRAM ? 0777 : 0666, &entry.content, NULL);
    }
}

bool folder_copy_make(const struct copy *copy, struct error *error)
{
    bool is_new = false;
    if (!copy_make(copy, &is_new, error))
        return false;
    if (is_new)
        copy_samples(copy);
    return true;
}

static bool take_in(const struct copy *copy, struct record *record, const char *name,
                    struct error *error)
{
    AUTO(folder_entry) entry = {0};
    if (!folder_read(copy->place, name, &entry, error) ||
        !folder_write(copy->live, name, &entry, error))
        return false;
    folder_note(record->host, name, &entry);
    folder_note(record->inside, name, &entry);
    return true;
}

static void name_private_files(const struct copy *copy, const struct record *record,
                               const struct strings *earlier, struct strings *notices)
{
    AUTO(strings) names = {0};
    folder_compare(record->host, record->inside, &names);
    for (size_t i = 0; i < earlier->count; i++)
        strings_remove_equal(&names, earlier->items[i]);
    AUTO_FREE char *summary = strings_summary(&names, LISTED_NAMES);
    if (names.count)
        strings_format(notices, "In %s, a command changed %s. " STAYS_INSIDE, copy->place, summary);
}

/* Where both sides have changed a file, the user's change wins. */
bool folder_copy_sync(const struct copy *copy, const struct sync *sync, struct error *error)
{
    AUTO(record) record = {0};
    AUTO(strings) earlier = {0};
    AUTO(strings) incoming = {0};
    AUTO(strings) outgoing = {0};
    if (!record_load(&record, copy, error))
        return false;
    folder_compare(record.host, record.inside, &earlier);
    if (!rescan(&record.host, copy->place, &incoming, error))
        return false;
    for (size_t i = 0; i < incoming.count; i++) {
        if (!take_in(copy, &record, incoming.items[i], error))
            return false;
    }
    AUTO_FREE char *summary = strings_summary(&incoming, LISTED_NAMES);
    if (incoming.count && sync->follows_commands)
        strings_format(
            sync->notices,
            "In %s, %s changed while confined commands ran. If you replaced that folder, "
            "a job had a moment to write in it. Check that the change is yours.",
            copy->place, summary);
    bool is_listed = rescan(&record.inside, copy->live, &outgoing, error);
    name_private_files(copy, &record, &earlier, sync->notices);
    return record_save(&record, error) &&
           (is_listed || error_wrap(error, "its copy inside cannot be read"));
}

bool folder_copy_take(const struct copy *copy, const char *name, struct error *error)
{
    AUTO(record) record = {0};
    AUTO(folder_entry) entry = {0};
    const struct folder_entry absent = {ENTRY_ABSENT, {0}};
    if (!folder_copy_make(copy, error) || !record_load(&record, copy, error) ||
        !folder_read(copy->place, name, &entry, error) ||
        !folder_write(copy->live, name, &entry, error))
        return false;
    folder_note(record.host, name, &absent);
    folder_note(record.inside, name, &absent);
    return record_save(&record, error) && folder_write(copy->place, name, &absent, error);
}

bool folder_copy_changes(const struct copy *copy, struct strings *names, struct error *error)
{
    AUTO(record) record = {0};
    AUTO(strings) incoming = {0};
    AUTO(strings) outgoing = {0};
    if (!record_load(&record, copy, error) ||
        !rescan(&record.host, copy->place, &incoming, error) ||
        !rescan(&record.inside, copy->live, &outgoing, error))
        return false;
    folder_compare(record.host, record.inside, names);
    for (size_t i = 0; i < incoming.count; i++)
        strings_remove_equal(names, incoming.items[i]);
    return true;
}

/* A folder or a file of the user's that stands in the way would be lost without a trace. */
static bool is_way_clear(const struct copy *copy, const struct record *record, const char *name,
                         struct error *error)
{
    const char *other = NULL;
    json_t *entry = NULL;
    json_object_foreach (record->host, other, entry) {
        if (!text_is_empty(path_below(other, name)) || !text_is_empty(path_below(name, other)))
            return error_set(error, "%s/%s is in the way of %s. Move it away", copy->place, other,
                             name);
    }
    return true;
}

bool folder_copy_accept(const struct copy *copy, const char *name, const struct folder_entry *entry,
                        struct strings *notes, struct error *error)
{
    AUTO(record) record = {0};
    AUTO(folder_entry) old = {0};
    if (!record_load(&record, copy, error) || !folder_read(copy->place, name, &old, error) ||
        (entry->kind != ENTRY_ABSENT && !is_way_clear(copy, &record, name, error)) ||
        (old.kind != ENTRY_ABSENT && !copy_save_replaced(copy, name, &old.content, notes, error)) ||
        !folder_write(copy->place, name, entry, error))
        return false;
    folder_note(record.host, name, entry);
    folder_note(record.inside, name, entry);
    return record_save(&record, error);
}

bool folder_copy_drop(const struct copy *copy, const char *name, struct error *error)
{
    AUTO(record) record = {0};
    return record_load(&record, copy, error) && take_in(copy, &record, name, error) &&
           record_save(&record, error);
}
