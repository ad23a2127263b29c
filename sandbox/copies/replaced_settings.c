#include "sandbox/copies/replaced_settings.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "sandbox/copies/folder.h"

#define LISTINGS_FILE "listings.json"

enum {
    VERSION = 1
};

/* The caller frees the results of these two. */
static char *locate_records(const struct host *host)
{
    AUTO_FREE char *store = host_project_state(host, COPIES_STORE);
    return path_join(store, "replaced-settings");
}

static char *locate_settings(const struct host *host)
{
    AUTO_FREE char *path = path_join(host->project, ".dgc");
    return route_locate(path);
}

static bool are_alike(json_t *left, json_t *right)
{
    AUTO(strings) names = {0};
    folder_compare(left, right, &names);
    return left && right && !names.count;
}

bool replaced_settings_concern(const struct host *host, const char *folder)
{
    AUTO_FREE char *settings = locate_settings(host);
    return path_within(settings, folder);
}

static bool save_files(const struct host *host, const char *records, json_t *listing,
                       struct error *error)
{
    static const char *const names[] = {"config.json", "permissions.json"};
    AUTO_FREE char *settings = locate_settings(host);
    AUTO_FREE char *folder = random_hex(8);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(settings, names[i]);
        AUTO_FREE char *saved = xformat("%s/%s/%s", records, folder, names[i]);
        AUTO(buffer) content = {0};
        if (json_object_size(listing) && file_read(path, 64 * MIB, &content, NULL) &&
            !file_create_real(saved, 0600, &content, error))
            return false;
    }
    return true;
}

bool replaced_settings_note(const struct host *host, json_t *before, json_t *after,
                            struct error *error)
{
    AUTO_FREE char *records = locate_records(host);
    AUTO_FREE char *file = path_join(records, LISTINGS_FILE);
    AUTO_JSON json_t *earlier = json_load_versioned(file, VERSION, NULL);
    bool is_users = !are_alike(json_object_get(earlier, "carried"), before);
    json_t *left = is_users ? before : json_object_get(earlier, "left");
    AUTO_JSON json_t *listings =
        json_pack("{si sO? sO}", "version", VERSION, "left", left, "carried", after);
    if (are_alike(before, after))
        return true;
    return directory_make_private(records, error) &&
           (!is_users || save_files(host, records, before, error)) &&
           json_save_private(listings, file, error);
}

bool replaced_settings_find(struct replaced_settings *replaced, const struct host *host,
                            struct error *error)
{
    AUTO_FREE char *records = locate_records(host);
    AUTO(strings) names = {0};
    if (!file_mode(records))
        return true;
    if (!store_open(&replaced->store, host, error))
        return false;
    directory_list(AT_FDCWD, records, &names);
    strings_remove_equal(&names, LISTINGS_FILE);
    for (size_t i = 0; i < names.count; i++)
        strings_push(&replaced->folders, path_join(records, names.items[i]));
    AUTO_FREE char *file = path_join(records, LISTINGS_FILE);
    AUTO_FREE char *settings = locate_settings(host);
    AUTO_JSON json_t *listings = json_load_versioned(file, VERSION, NULL);
    AUTO_JSON json_t *now = folder_scan(settings, NULL, true, NULL);
    replaced->differ = file_mode(records) && !are_alike(json_object_get(listings, "left"), now);
    return true;
}

void replaced_settings_forget(const struct host *host)
{
    AUTO_FREE char *records = locate_records(host);
    directory_remove_tree(AT_FDCWD, records);
}

void replaced_settings_release(struct replaced_settings *replaced)
{
    store_release(&replaced->store);
    strings_release(&replaced->folders);
}
