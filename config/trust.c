#include "config/trust.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/sha256.h"
#include "base/text.h"
#include "config/store.h"

#define TRUST_FILE "trust.json"

#define OWN_FOLDER ".dgc"
/* This starts a digest that covers files outside .dgc/, which commands can write. */
#define EXPOSED_MARK "setup-"
/* This repeats each record that was made for the whole set-up, and not just for .dgc/. */
#define WHOLE_RECORDS "setups"

enum {
    TRUST_VERSION = 1,
    MAX_ENTRIES = 4096,
    MAX_DEPTH = 16,
};

static const struct place {
    const char *name;
    enum trust_part parts;
} places[] = {
    {OWN_FOLDER, TRUST_SETTINGS | TRUST_SCRIPTS | TRUST_OWN_FOLDER},
    {".dgc/commands", TRUST_PROMPTS},
    {".dgc/skills", TRUST_PROMPTS},
    {".claude/settings.json", TRUST_SETTINGS},
    {".claude/settings.local.json", TRUST_SETTINGS},
    {".mcp.json", TRUST_SETTINGS},
    {".claude/hooks", TRUST_SCRIPTS},
    {".claude/commands", TRUST_PROMPTS},
    {".claude/skills", TRUST_PROMPTS},
    {".agents/skills", TRUST_PROMPTS},
};

void trust_list_places(const char *project, enum trust_part parts, struct strings *names)
{
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *path = path_join(project, places[i].name);
        bool is_listed =
            path_within(places[i].name, OWN_FOLDER) && strings_contain(names, OWN_FOLDER);
        if (places[i].parts & parts && !is_listed && file_mode(path))
            strings_add(names, places[i].name);
    }
}

bool trust_has_place(const char *project, enum trust_part parts)
{
    AUTO(strings) names = {0};
    trust_list_places(project, parts, &names);
    return names.count > 0;
}

struct listing {
    struct buffer text;
    size_t entries;
    size_t bytes;
    /* The project, or NULL within .dgc/, where every link must lead to something to list. */
    const char *project;
    /* The real paths of the folders that links have led to. */
    struct strings followed;
};

static void listing_release(struct listing *listing)
{
    buffer_release(&listing->text);
    strings_release(&listing->followed);
}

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

/*
 * Folders of skills link to one another, to the user's own, and to what is gone. Returns whether
 * `path` is a link whose target needs no listing, and then lists the link instead.
 */
static bool list_as_link(struct listing *listing, const char *path)
{
    if (!listing->project || !S_ISLNK(file_mode(path)))
        return false;
    AUTO_FREE char *real = route_real_path(path);
    if (real && !file_is_directory(real))
        return false;
    if (real && path_within(real, listing->project) && !strings_contain(&listing->followed, real)) {
        strings_add(&listing->followed, real);
        return false;
    }
    buffer_add_text(&listing->text, "link ");
    buffer_add_with_nul(&listing->text, real ? real : "");
    return true;
}

/* Links are followed, since what runs is their target. */
static bool list_entry(struct listing *listing, const char *path, int depth, struct error *error)
{
    struct stat status;
    if (++listing->entries > MAX_ENTRIES || depth > MAX_DEPTH || listing->bytes > 64 * MIB)
        return error_set(error, "it is over the limit of %d files, %d levels or 64 MiB",
                         MAX_ENTRIES, MAX_DEPTH);
    if (list_as_link(listing, path))
        return true;
    if (!file_target_status(path, &status))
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

char *trust_digest(const char *project, enum trust_part parts, struct error *error)
{
    AUTO(strings) names = {0};
    AUTO(listing) listing = {0};
    trust_list_places(project, parts, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(project, names.items[i]);
        listing.project = text_equal(names.items[i], OWN_FOLDER) ? NULL : project;
        listing.entries = 0;
        /* .dgc/ comes first and has no heading, as in the records that cover nothing else. */
        if (listing.project)
            buffer_format(&listing.text, "place %s\n", names.items[i]);
        if (!list_entry(&listing, path, 0, error)) {
            error_wrap(error, "%s cannot be trusted", path);
            return NULL;
        }
    }
    AUTO_FREE char *digest = sha256_hex(buffer_text(&listing.text), listing.text.length);
    return xformat("%s%s", listing.project ? EXPOSED_MARK : "", digest);
}

/* Returns the project's digest under `member`, borrowed, or NULL. */
static const char *find_record(const struct document *document, const char *member,
                               const char *project)
{
    AUTO_JSON json_t *key = json_text(project);
    return json_get_text(json_object_get(document->root, member), json_string_value(key));
}

/* Sets `*recorded` to the project's digest, which the caller frees, if there is one. */
static bool read_record(const char *state, const char *project, char **recorded,
                        struct error *error)
{
    AUTO(document) document = {0};
    if (!document_read(&document, state, TRUST_FILE, error) ||
        !document_check_version(&document, "version", TRUST_VERSION, error))
        return false;
    *recorded = xstrdup(find_record(&document, "projects", project));
    return true;
}

bool trust_look_up(const char *state, const char *project, const char *digest, bool *trusted,
                   struct error *error)
{
    AUTO_FREE char *recorded = NULL;
    if (!read_record(state, project, &recorded, error))
        return false;
    *trusted = recorded && text_equal(recorded, digest);
    return true;
}

bool trust_covers_own_folder_only(const char *state, const char *project)
{
    AUTO(document) document = {0};
    AUTO(strings) names = {0};
    trust_list_places(project, TRUST_ALL, &names);
    if (names.count < 2 || !document_read(&document, state, TRUST_FILE, NULL))
        return false;
    const char *recorded = find_record(&document, "projects", project);
    if (!recorded || text_equal(recorded, find_record(&document, WHOLE_RECORDS, project)))
        return false;
    AUTO_FREE char *digest = trust_digest(project, TRUST_OWN_FOLDER, NULL);
    return text_equal(recorded, digest);
}

void trust_expire(const char *state, const char *project, const char *digest)
{
    AUTO_FREE char *recorded = NULL;
    read_record(state, project, &recorded, NULL);
    if (!recorded || !text_after(recorded, EXPOSED_MARK))
        return;
    AUTO_FREE char *present = digest ? xstrdup(digest) : trust_digest(project, TRUST_ALL, NULL);
    if (!text_equal(recorded, present))
        trust_forget(state, project, NULL);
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
    static const char *const members[] = {"projects", WHOLE_RECORDS};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        json_t *projects = json_ensure(document->root, members[i], JSON_OBJECT);
        if (record->digest)
            json_set_text(projects, json_string_value(key), record->digest);
        else
            json_object_del(projects, json_string_value(key));
    }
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
