#include "sandbox/copies/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/random.h"
#include "base/sha256.h"

#define PLACE_RECORD "place"

/* The number is the version of the format. The caller frees the result. */
static char *kind_directory(const struct host *host, enum copy_kind kind)
{
    AUTO_FREE char *store = host_project_state(host, COPIES_STORE);
    static const char *const names[] = {
        [COPY_SETTINGS] = "settings-1", [COPY_FOLDER] = "folders-1", [COPY_POINTER] = "pointers-1"};
    return path_join(store, names[kind]);
}

bool store_open(struct store *store, const struct host *host, struct error *error)
{
    if (store->host)
        return true;
    /* Projects that share a repository share its record of remotes, and so the lock. */
    AUTO_FREE char *path = path_join(host->state, COPIES_STORE);
    store->lock = directory_await_lock(path, error);
    store->host = store->lock >= 0 ? host : NULL;
    return store->host != NULL;
}

void store_release(struct store *store)
{
    if (store->host)
        close(store->lock);
    store->host = NULL;
}

void store_list(const struct host *host, enum copy_kind kind, struct strings *places)
{
    AUTO_FREE char *directory = kind_directory(host, kind);
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, directory, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *record = xformat("%s/%s/" PLACE_RECORD, directory, names.items[i]);
        AUTO(buffer) place = {0};
        if (!strchr(names.items[i], '.') && file_read_real(record, MIB, &place, NULL))
            strings_push(places, buffer_take(&place));
    }
    strings_sort(places);
}

void copy_locate(struct copy *copy, const struct host *host, enum copy_kind kind, const char *place)
{
    AUTO_FREE char *parent = kind_directory(host, kind);
    AUTO_FREE char *digest = sha256_hex(place, strlen(place));
    copy->place = xstrdup(place);
    copy->directory = xformat("%s/%.32s", parent, digest);
    copy->live = path_join(copy->directory, COPY_LIVE);
}

bool copy_make(const struct copy *copy, bool *is_new, struct error *error)
{
    mode_t mode = file_mode(copy->live);
    *is_new = !mode;
    /* A command can change the mode of the folder, though it cannot replace it. */
    if (mode)
        return (mode & S_IRWXU) == S_IRWXU || chmod(copy->live, S_IRWXU) == 0 ||
               error_system(error, "cannot open %s", copy->live);
    AUTO_FREE char *record = path_join(copy->directory, PLACE_RECORD);
    const struct buffer place = {.data = copy->place, .length = strlen(copy->place)};
    directory_remove_tree(AT_FDCWD, copy->directory);
    return file_create_real(record, 0600, &place, error) &&
           (mkdir(copy->live, 0755) == 0 || error_system(error, "cannot make %s", copy->live));
}

void copy_retire(const struct copy *copy)
{
    AUTO_FREE char *retired = xformat("%s.retired", copy->directory);
    if (file_mode(copy->directory) && directory_remove_tree(AT_FDCWD, retired))
        (void)rename(copy->directory, retired);
}

bool copy_read(const struct copy *copy, const char *name, struct buffer *content,
               struct error *error)
{
    AUTO_FREE char *path = path_join(copy->directory, name);
    AUTO(error) cause = {0};
    return file_read_at(AT_FDCWD, path, 64 * MIB, content, &cause) || errno == ENOENT ||
           error_set(error, "%s", cause.message);
}

bool copy_write(const struct copy *copy, const char *name, const struct buffer *content,
                struct error *error)
{
    AUTO_FREE char *path = path_join(copy->directory, name);
    return file_replace_private(path, content, error);
}

char *copy_save(const struct copy *copy, const char *name, const struct buffer *content,
                struct error *error)
{
    AUTO_FREE char *suffix = random_hex(4);
    AUTO_FREE char *saved = xformat("%s/replaced-%s-%s", copy->directory, suffix, path_name(name));
    return file_replace_private(saved, content, error) ? take_text(&saved) : NULL;
}

bool copy_save_replaced(const struct copy *copy, const char *name, const struct buffer *content,
                        struct strings *notes, struct error *error)
{
    AUTO_FREE char *saved = copy_save(copy, name, content, error);
    if (saved)
        strings_format(notes, "What was in %s/%s is saved as %s.", copy->place, name, saved);
    return saved != NULL;
}

void copy_release(struct copy *copy)
{
    free_pointer(&copy->place);
    free_pointer(&copy->directory);
    free_pointer(&copy->live);
}
