#include "sandbox/approvals.h"

#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/random.h"
#include "base/sha256.h"
#include "base/text.h"

enum {
    VERSION = 1,
    ID_BYTES = 4,
};

struct store {
    int lock;
    char *file;
    json_t *root;
    /* Each start has a "command", "files", a "digest" and, until it is approved, a "request". */
    json_t *starts;
};

static void store_release(struct store *store)
{
    fd_close(&store->lock);
    free_pointer(&store->file);
    json_release(&store->root);
}

static bool store_open(struct store *store, const struct host *host, struct error *error)
{
    store->lock = directory_await_lock(host->state, error);
    if (store->lock < 0)
        return false;
    store->file = path_join(host->state, "programs.json");
    store->root = file_mode(store->file) ? json_load_versioned(store->file, VERSION, NULL)
                                         : json_pack("{si}", "version", VERSION);
    if (!store->root)
        return error_set(error,
                         "%s is damaged, or from a later dgc.\nFix: update dgc. Or delete that "
                         "file, and dgc asks about each program again.",
                         store->file);
    store->starts = json_ensure(store->root, "starts", JSON_OBJECT);
    return true;
}

char *approvals_name(const char *directory, const char *command)
{
    AUTO_FREE char *text = xformat("%zu %s %s", strlen(directory), directory, command);
    return sha256_hex(text, strlen(text));
}

/* Each content gets an id of its own, so that an answer never covers a later change. */
bool approvals_request(const struct host *host, const struct approval *approval, char **request,
                       struct error *error)
{
    AUTO(store) store = {0};
    if (!store_open(&store, host, error))
        return false;
    json_t *entry = json_ensure(store.starts, approval->start, JSON_OBJECT);
    if (!text_equal(json_get_text(entry, "digest"), approval->digest)) {
        AUTO_FREE char *id = random_hex(ID_BYTES);
        json_set_text(entry, "command", approval->command);
        json_set_text(entry, "files", approval->files);
        json_set_text(entry, "digest", approval->digest);
        json_set_text(entry, "request", id);
        if (!json_save_private(store.root, store.file, error))
            return false;
    }
    const char *waiting = json_get_text(entry, "request");
    *request = waiting ? xstrdup(waiting) : NULL;
    return true;
}

static json_t *find_waiting(const struct store *store, const char *request)
{
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (store->starts, name, entry) {
        if (text_equal(json_get_text(entry, "request"), request))
            return entry;
    }
    return NULL;
}

bool approvals_grant(const struct host *host, const char *request, struct error *error)
{
    AUTO(store) store = {0};
    if (!store_open(&store, host, error))
        return false;
    json_t *entry = find_waiting(&store, request);
    if (!entry)
        return error_set(error, "No program waits under the id %s. /sandbox approve lists them.",
                         request);
    json_object_del(entry, "request");
    return json_save_private(store.root, store.file, error);
}

bool approvals_is_waiting(const struct host *host, const char *request)
{
    AUTO(store) store = {0};
    return !store_open(&store, host, NULL) || find_waiting(&store, request);
}

bool approvals_write_waiting(const struct host *host, struct buffer *out, struct error *error)
{
    AUTO(store) store = {0};
    const char *name = NULL;
    json_t *entry = NULL;
    if (!store_open(&store, host, error))
        return false;
    json_object_foreach (store.starts, name, entry) {
        const char *request = json_get_text(entry, "request");
        const char *command = json_get_text(entry, "command");
        const char *files = json_get_text(entry, "files");
        if (request && command && files)
            buffer_format(out, "%s  %s\n  A command may have written %s\n", request, command,
                          files);
    }
    return true;
}
