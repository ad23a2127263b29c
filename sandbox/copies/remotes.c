#include "sandbox/copies/remotes.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "sandbox/git/values.h"
#include "sandbox/plan/plan.h"

enum {
    VERSION = 1
};

/* The caller frees the results of these two. */
static char *digest_of(const char *text)
{
    return sha256_hex(text, strlen(text));
}

static char *find_file(const struct host *host, const char *git_dir)
{
    AUTO_FREE char *digest = digest_of(git_dir);
    return xformat("%s/" COPIES_STORE "/remotes-%.32s.json", host->state, digest);
}

bool remotes_load(struct remotes *remotes, const struct host *host, const char *git_dir,
                  struct error *error)
{
    remotes->file = find_file(host, git_dir);
    remotes->record = file_mode(remotes->file) ? json_load_versioned(remotes->file, VERSION, error)
                                               : json_pack("{si}", "version", VERSION);
    if (!remotes->record)
        return false;
    remotes->had = json_ensure(remotes->record, "had", JSON_OBJECT);
    remotes->added = json_ensure(remotes->record, "added", JSON_OBJECT);
    return true;
}

bool remotes_match(const json_t *table, const char *key, const char *url)
{
    AUTO_FREE char *digest = url ? digest_of(url) : NULL;
    return digest && text_equal(json_get_text(table, key), digest);
}

static void set_url(struct remotes *remotes, json_t *table, const char *key, const char *url)
{
    AUTO_FREE char *digest = digest_of(url);
    json_set_text(table, key, digest);
    remotes->has_changed = true;
}

void remotes_note(struct remotes *remotes, json_t *values)
{
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (values, key, list) {
        const char *url = git_values_last(values, key);
        if (url &&
            (glob_match_text("remote.*.url", key) || glob_match_text("submodule.*.url", key)) &&
            !remotes_match(remotes->had, key, url))
            set_url(remotes, remotes->had, key, url);
    }
}

void remotes_note_added(struct remotes *remotes, const char *key, const char *url)
{
    set_url(remotes, remotes->added, key, url);
}

void remotes_accept(struct remotes *remotes, const char *key)
{
    if (json_object_del(remotes->added, key) == 0)
        remotes->has_changed = true;
}

bool remotes_save(struct remotes *remotes, struct error *error)
{
    if (remotes->has_changed && !json_save_private(remotes->record, remotes->file, error))
        return false;
    remotes->has_changed = false;
    return true;
}

bool remotes_list_added(const struct host *host, const char *git_dir, struct strings *keys,
                        struct error *error)
{
    AUTO(remotes) remotes = {0};
    AUTO(git_config) config = {.skips_includes = true};
    AUTO_FREE char *path = path_join(git_dir, "config");
    if (!remotes_load(&remotes, host, git_dir, error) || !git_config_read(&config, path, error))
        return false;
    for (size_t i = 0; i < config.count; i++) {
        if (remotes_match(remotes.added, config.settings[i].key, config.settings[i].value))
            strings_add_once(keys, config.settings[i].key);
    }
    return true;
}

void remotes_forget(const struct host *host, const char *git_dir)
{
    AUTO_FREE char *file = find_file(host, git_dir);
    unlink(file);
}

void remotes_release(struct remotes *remotes)
{
    free_pointer(&remotes->file);
    json_release(&remotes->record);
}
