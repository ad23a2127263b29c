#include "sandbox/copies/folder_record.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    VERSION = 1
};

static json_t *copy_member(json_t *saved, const char *key)
{
    return json_copy(json_ensure(saved, key, JSON_OBJECT));
}

bool folder_record_load(struct folder_record *record, const struct copy *copy, struct error *error)
{
    record->file = path_join(copy->directory, "listings.json");
    record->saved = file_mode(record->file)
                        ? json_load_versioned(record->file, VERSION, error)
                        : json_pack("{sisb}", "version", VERSION, "tracked", false);
    if (!record->saved)
        return false;
    record->host = copy_member(record->saved, "host");
    record->inside = copy_member(record->saved, "inside");
    record->is_tracked = json_is_true(json_object_get(record->saved, "tracked"));
    record->replaced = copy_member(record->saved, "replaced");
    record->withheld = copy_member(record->saved, "withheld");
    return true;
}

void folder_record_note(struct folder_record *record, const char *name,
                        const struct folder_entry *entry)
{
    folder_note(record->host, name, entry);
    folder_note(record->inside, name, entry);
    json_object_del(record->replaced, name);
}

bool folder_record_check_way(const struct folder_record *record, const struct copy *copy,
                             const char *name, struct error *error)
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

bool folder_record_save(const struct folder_record *record, struct error *error)
{
    AUTO_JSON json_t *value = json_pack(
        "{si sO sO sb sO sO}", "version", VERSION, "host", record->host, "inside", record->inside,
        "tracked", record->is_tracked, "replaced", record->replaced, "withheld", record->withheld);
    return json_equal(value, record->saved) || json_save_private(value, record->file, error);
}

void folder_record_release(struct folder_record *record)
{
    free_pointer(&record->file);
    json_release(&record->saved);
    json_release(&record->host);
    json_release(&record->inside);
    json_release(&record->replaced);
    json_release(&record->withheld);
}
