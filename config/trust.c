#include "config/trust.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/sha256.h"
#include "config/store.h"

#define TRUST_FILE "trust.json"

enum {
    TRUST_VERSION = 1,
    MAX_ENTRIES = 4096,
    MAX_DEPTH = 16,
};

struct listing {
    struct buffer text;
    size_t entries;
    size_t bytes;
};

static bool list_entry(struct listing *listing, const char *path, int depth, struct error *error);

static bool list_directory(struct listing *listing, const char *path, int depth,
                           struct error *error)
{
    AUTO(strings) names = {0};
    AUTO_FREE char *inside = path_join(path, ".");
    if (!directory_list(AT_FDCWD, inside, &names))
        return error_system(error, "cannot list %s", path);
    buffer_format(&listing->text, "directory %zu\n", names.count);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *entry = path_join(path, names.items[i]);
        buffer_add_with_nul(&listing->text, names.items[i]);
        if (!list_entry(listing, entry, depth + 1, error))
            return false;
    }
    return true;
}

/* Links are followed, since what runs is their target. */
static bool list_entry(struct listing *listing, const char *path, int depth, struct error *error)
{
    struct stat status;
    if (++listing->entries > MAX_ENTRIES || depth > MAX_DEPTH || listing->bytes > 64 * MIB)
        return error_set(error, "it is over the limit of %d files, %d levels or 64 MiB",
                         MAX_ENTRIES, MAX_DEPTH);
    if (stat(path, &status) != 0)
        return error_system(error, "cannot read %s", path);
    if (S_ISDIR(status.st_mode))
        return list_directory(listing, path, depth, error);
    AUTO(buffer) content = {0};
    if (!file_read(path, 64 * MIB, &content, error))
        return false;
    listing->bytes += content.length;
    AUTO_FREE char *digest = sha256_hex(content.data, content.length);
    buffer_format(&listing->text, "%s %s\n", status.st_mode & S_IXUSR ? "program" : "file", digest);
    return true;
}

char *trust_digest(const char *directory, struct error *error)
{
    struct listing listing = {0};
    bool listed = list_entry(&listing, directory, 0, error) ||
                  error_wrap(error, "%s cannot be trusted", directory);
    char *digest = listed ? sha256_hex(listing.text.data, listing.text.length) : NULL;
    buffer_release(&listing.text);
    return digest;
}

bool trust_look_up(const char *state, const char *project, const char *digest, bool *trusted,
                   struct error *error)
{
    AUTO(document) document = {0};
    if (!document_read(&document, state, TRUST_FILE, error) ||
        !document_check_version(&document, "version", TRUST_VERSION, error))
        return false;
    AUTO_JSON json_t *key = json_text(project);
    const char *recorded =
        json_get_text(json_object_get(document.root, "projects"), json_string_value(key));
    *trusted = recorded && strcmp(recorded, digest) == 0;
    return true;
}

struct record {
    const char *project;
    const char *digest;
};

static bool add_record(struct document *document, const void *data, struct error *error)
{
    const struct record *record = data;
    if (!document_check_version(document, "version", TRUST_VERSION, error))
        return false;
    json_object_set_new(document->root, "version", json_integer(TRUST_VERSION));
    AUTO_JSON json_t *key = json_text(record->project);
    json_t *projects = json_ensure(document->root, "projects", JSON_OBJECT);
    if (record->digest)
        json_set_text(projects, json_string_value(key), record->digest);
    else
        json_object_del(projects, json_string_value(key));
    return true;
}

bool trust_record(const char *state, const char *project, const char *digest, struct error *error)
{
    AUTO(strings) notices = {0};
    return store_update(state, TRUST_FILE, add_record, &(struct record){project, digest}, &notices,
                        error);
}

bool trust_forget(const char *state, const char *project, struct error *error)
{
    return trust_record(state, project, NULL, error);
}
