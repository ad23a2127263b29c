#include "sandbox/copies/fetched.h"

#include "base/directory.h"
#include "base/json.h"
#include "base/path.h"
#include "sandbox/copies/store.h"

#define FETCHED_FILE "fetched.json"

enum {
    VERSION = 1,
    MAX_TIPS = 4096,
};

void fetched_list(const struct host *host, struct strings *tips)
{
    AUTO_FREE char *directory = host_project_state(host, COPIES_STORE);
    AUTO_FREE char *file = path_join(directory, FETCHED_FILE);
    AUTO_JSON json_t *record = json_load_versioned(file, VERSION, NULL);
    json_t *names = json_object_get(record, "tips");
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        strings_add(tips, json_object_iter_key(at));
}

bool fetched_record(const struct host *host, const struct strings *tips, struct error *error)
{
    AUTO_FREE char *directory = host_project_state(host, COPIES_STORE);
    AUTO_FREE char *file = path_join(directory, FETCHED_FILE);
    AUTO(store) store = {0};
    AUTO(strings) all = {0};
    if (!store_open(&store, host, error) || !directory_make_private(directory, error))
        return false;
    strings_extend(&all, tips);
    fetched_list(host, &all);
    /* The names are keys, which keep their order and come only once. */
    AUTO_JSON json_t *record = json_pack("{si}", "version", VERSION);
    json_t *names = json_ensure(record, "tips", JSON_OBJECT);
    for (size_t i = 0; i < all.count && json_object_size(names) < MAX_TIPS; i++)
        json_object_set_new(names, all.items[i], json_true());
    return json_save_private(record, file, error);
}
