#include "sandbox/copies/folder_copy.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/folder_carry.h"

enum {
    LISTED_NAMES = 8
};

/* Brings one of the record's listings up to date, and adds the names that have changed. */
static bool rescan(const struct folder_record *record, json_t **listing, const char *folder,
                   struct strings *changed, struct error *error)
{
    json_t *now = folder_scan(folder, *listing, record->is_tracked, error);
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

static bool take_in(const struct copy *copy, struct folder_record *record, const char *name,
                    struct error *error)
{
    AUTO(folder_entry) entry = {0};
    if (!folder_read(copy->place, name, &entry, error) ||
        !folder_write(copy->live, name, &entry, error))
        return false;
    folder_record_note(record, name, &entry);
    return true;
}

static void name_private_files(const struct copy *copy, const struct folder_record *record,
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

/* Adds the names in the folder that commands must not read, and so are left out of its copy. */
static void list_hidden(const struct copy *copy, const struct plan *plan, struct strings *names)
{
    const struct plan_rules *controls = &plan->controls;
    for (size_t i = plan_rules_position(controls, copy->place);
         i < controls->count && text_after(controls->items[i].path, copy->place); i++) {
        const char *name = path_below(controls->items[i].path, copy->place);
        if (name && controls->items[i].access == PLAN_MASKED)
            strings_add(names, name);
    }
}

/* A command's version that is still waiting may be nowhere else. */
static bool save_displaced(const struct copy *copy, const json_t *shared, const json_t *host,
                           const char *name, struct strings *notices, struct error *error)
{
    AUTO(folder_entry) entry = {0};
    AUTO_JSON json_t *listing = json_object();
    if (!folder_read(copy->live, name, &entry, NULL) || entry.kind == ENTRY_ABSENT)
        return true;
    folder_note(listing, name, &entry);
    const char *state = folder_state(listing, name);
    if (text_equal(state, folder_state(shared, name)) ||
        text_equal(state, folder_state(host, name)))
        return true;
    AUTO_FREE char *saved = copy_save(copy, name, &entry.content, error);
    if (saved)
        strings_format(notices,
                       "%s/%s changed outside the sandbox, and commands now get that. Their own "
                       "version is saved as %s.",
                       copy->place, name, saved);
    return saved != NULL;
}

/* Where both sides have changed a file, the user's change wins. */
static bool take_changes_in(const struct copy *copy, struct folder_record *record,
                            const struct sync *sync, const struct strings *hidden,
                            struct error *error)
{
    AUTO(strings) incoming = {0};
    AUTO_JSON json_t *shared = json_incref(record->host);
    if (!rescan(record, &record->host, copy->place, &incoming, error))
        return false;
    for (size_t i = 0; i < hidden->count; i++) {
        strings_remove_equal(&incoming, hidden->items[i]);
        /* For a hidden file the record lists what stands in for it. */
        json_t *stand_in = json_object_get(shared, hidden->items[i]);
        json_object_del(record->host, hidden->items[i]);
        if (stand_in)
            json_object_set(record->host, hidden->items[i], stand_in);
    }
    for (size_t i = 0; i < incoming.count; i++) {
        const char *name = incoming.items[i];
        if (!save_displaced(copy, shared, record->host, name, sync->notices, error) ||
            !take_in(copy, record, name, error))
            return false;
    }
    AUTO_FREE char *summary = strings_summary(&incoming, LISTED_NAMES);
    if (incoming.count && sync->follows_commands)
        strings_format(
            sync->notices,
            "In %s, %s changed while confined commands ran. If you replaced that folder, "
            "a job had a moment to write in it. Check that the change is yours.",
            copy->place, summary);
    return true;
}

/* Git would commit the removal of a tracked file that the copy lacks, so it gets the index's. */
static bool replace_hidden(const struct folder_carry *carry, struct error *error)
{
    const char *live = carry->copy->live;
    for (size_t i = 0; i < carry->hidden->count; i++) {
        const char *name = carry->hidden->items[i];
        AUTO(folder_entry) entry = {0};
        bool is_staged =
            carry->folder && tracked_write_staged(carry->folder, carry->sync->plan, live, name);
        if (is_staged ? !folder_read(live, name, &entry, error)
                      : !folder_write(live, name, &entry, error))
            return false;
        folder_record_note(carry->record, name, &entry);
    }
    return true;
}

bool folder_copy_sync(const struct copy *copy, const struct sync *sync, struct error *error)
{
    const struct tracked_folder *tracked = tracked_folders_find(sync->tracked, copy->place);
    AUTO(folder_record) record = {0};
    AUTO(strings) hidden = {0};
    AUTO(strings) earlier = {0};
    AUTO(strings) outgoing = {0};
    if (!folder_record_load(&record, copy, error))
        return false;
    record.is_tracked = tracked != NULL;
    if (tracked)
        tracked_note_tips(tracked, sync->plan);
    list_hidden(copy, sync->plan, &hidden);
    folder_compare(record.host, record.inside, &earlier);
    if (!take_changes_in(copy, &record, sync, &hidden, error))
        return false;
    bool is_listed = rescan(&record, &record.inside, copy->live, &outgoing, error);
    const struct folder_carry carry = {copy, tracked, sync, &record, &hidden};
    if (is_listed && tracked)
        folder_carry(&carry);
    if (!replace_hidden(&carry, error))
        return false;
    name_private_files(copy, &record, &earlier, sync->notices);
    return folder_record_save(&record, error) &&
           (is_listed || error_wrap(error, "its copy inside cannot be read"));
}

bool folder_copy_take(const struct copy *copy, const char *name, struct error *error)
{
    AUTO(folder_record) record = {0};
    AUTO(folder_entry) entry = {0};
    const struct folder_entry absent = {ENTRY_ABSENT, {0}};
    if (!folder_copy_make(copy, error) || !folder_record_load(&record, copy, error) ||
        !folder_read(copy->place, name, &entry, error) ||
        !folder_write(copy->live, name, &entry, error))
        return false;
    folder_record_note(&record, name, &absent);
    return folder_record_save(&record, error) && folder_write(copy->place, name, &absent, error);
}

bool folder_copy_changes(const struct copy *copy, struct strings *names, struct error *error)
{
    AUTO(folder_record) record = {0};
    AUTO(strings) incoming = {0};
    AUTO(strings) outgoing = {0};
    if (!folder_record_load(&record, copy, error) ||
        !rescan(&record, &record.host, copy->place, &incoming, error) ||
        !rescan(&record, &record.inside, copy->live, &outgoing, error))
        return false;
    folder_compare(record.host, record.inside, names);
    for (size_t i = 0; i < incoming.count; i++)
        strings_remove_equal(names, incoming.items[i]);
    return true;
}

bool folder_copy_accept(const struct copy *copy, const char *name, const struct folder_entry *entry,
                        struct strings *notes, struct error *error)
{
    AUTO(folder_record) record = {0};
    AUTO(folder_entry) old = {0};
    if (!folder_record_load(&record, copy, error) || !folder_read(copy->place, name, &old, error) ||
        (entry->kind != ENTRY_ABSENT && !folder_record_check_way(&record, copy, name, error)) ||
        (old.kind != ENTRY_ABSENT && !copy_save_replaced(copy, name, &old.content, notes, error)) ||
        !folder_write(copy->place, name, entry, error))
        return false;
    folder_record_note(&record, name, entry);
    return folder_record_save(&record, error);
}

bool folder_copy_drop(const struct copy *copy, const char *name, struct error *error)
{
    AUTO(folder_record) record = {0};
    return folder_record_load(&record, copy, error) && take_in(copy, &record, name, error) &&
           folder_record_save(&record, error);
}
