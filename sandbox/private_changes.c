#include "sandbox/private_changes.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/change.h"
#include "sandbox/copies/config_copy.h"
#include "sandbox/copies/copies.h"
#include "sandbox/copies/folder_copy.h"
#include "sandbox/copies/remotes.h"
#include "sandbox/git/values.h"

/* Returns the new change, borrowed until the next is added. */
static struct private_change *add(struct private_changes *changes, const struct host *host,
                                  enum change_kind kind, const char *place, const char *name)
{
    changes->items = array_grow(changes->items, changes->count, sizeof(*changes->items));
    struct private_change *change = &changes->items[changes->count++];
    *change = (struct private_change){kind, .name = xstrdup(name), .file = "config"};
    copy_locate(&change->copy, host, kind == CHANGE_FILE ? COPY_FOLDER : COPY_SETTINGS, place);
    return change;
}

/* The caller owns the result. */
static json_t *read_host_values(const char *git_dir, const char *file)
{
    AUTO_FREE char *path = path_join(git_dir, file);
    AUTO(git_config) config = {.skips_includes = true};
    git_config_read(&config, path, NULL);
    return git_values_of(&config);
}

static bool find_settings(struct private_changes *changes, const struct host *host,
                          const struct copy *copy, const char *file, struct error *error)
{
    AUTO_JSON json_t *found = config_copy_changes(copy, file, error);
    AUTO_JSON json_t *values = read_host_values(copy->place, file);
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (found, key, list) {
        struct private_change *change = add(changes, host, CHANGE_SETTING, copy->place, key);
        change->file = file;
        change->before = json_incref(json_object_get(values, key));
        change->after = json_incref(list);
    }
    return found != NULL;
}

static bool find_remotes(struct private_changes *changes, const struct host *host,
                         const char *git_dir, struct error *error)
{
    AUTO(strings) keys = {0};
    AUTO_JSON json_t *values = read_host_values(git_dir, "config");
    if (!remotes_list_added(host, git_dir, &keys, error))
        return false;
    for (size_t i = 0; i < keys.count; i++)
        add(changes, host, CHANGE_REMOTE, git_dir, keys.items[i])->after =
            json_incref(json_object_get(values, keys.items[i]));
    return true;
}

static bool find_in_repository(struct private_changes *changes, const struct host *host,
                               const struct copy *copy, struct error *error)
{
    /* A repository that has replaced the copy's has no room for one yet. */
    if (!copies_have_room(host, copy->place))
        return true;
    for (const char *const *file = config_copy_names; *file; file++) {
        if (copies_cover_setting(host, copy->place, *file) &&
            !find_settings(changes, host, copy, *file, error))
            return false;
    }
    return find_remotes(changes, host, copy->place, error);
}

static bool find_in_folder(struct private_changes *changes, const struct host *host,
                           const struct copy *copy, struct error *error)
{
    AUTO(strings) names = {0};
    if (file_mode(copy->place) && !folder_copy_changes(copy, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        struct private_change *change =
            add(changes, host, CHANGE_FILE, copy->place, names.items[i]);
        if (!folder_read(copy->place, change->name, &change->old, error) ||
            !folder_read(copy->live, change->name, &change->entry, error)) {
            private_change_release(&changes->items[--changes->count]);
            return false;
        }
    }
    return true;
}

static void find_kind(struct private_changes *changes, const struct host *host, enum copy_kind kind)
{
    AUTO(strings) places = {0};
    store_list(host, kind, &places);
    for (size_t i = 0; i < places.count; i++) {
        AUTO(copy) copy = {0};
        AUTO(error) error = {0};
        copy_locate(&copy, host, kind, places.items[i]);
        if (!(kind == COPY_SETTINGS ? find_in_repository : find_in_folder)(changes, host, &copy,
                                                                           &error))
            strings_format(&changes->faults,
                           "The private copy of %s cannot be read: %s. Removing %s starts it anew.",
                           copy.place, error.message, copy.directory);
    }
}

/* A name also stands for all that starts with it, such as a remote's keys or a folder's files. */
static bool is_named(const struct private_change *change, const struct host *host, const char *name)
{
    AUTO_FREE char *label = change_label(change, host);
    AUTO_FREE char *lowered = text_lowered(label);
    AUTO_FREE char *pattern = text_lowered(name);
    AUTO_FREE char *prefix = xformat("%s[./]*", pattern);
    return glob_match_text(pattern, lowered) || glob_match_text(prefix, lowered) ||
           text_equal(name, label) || text_equal(name, change->name);
}

static bool keep_named(struct private_changes *changes, const struct host *host,
                       const struct strings *names, struct error *error)
{
    AUTO(strings) used = {0};
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        size_t before = used.count;
        for (size_t j = 0; j < names->count; j++) {
            if (is_named(&changes->items[i], host, names->items[j]))
                strings_add(&used, names->items[j]);
        }
        if (used.count > before)
            changes->items[kept++] = changes->items[i];
        else
            private_change_release(&changes->items[i]);
    }
    changes->count = kept;
    for (size_t i = 0; i < names->count; i++) {
        if (!strings_contain(&used, names->items[i]))
            return error_set(error, "Nothing private is called %s. /git lists what there is.",
                             names->items[i]);
    }
    return true;
}

bool private_changes_find(struct private_changes *changes, const struct host *host,
                          const struct strings *names, struct error *error)
{
    AUTO(store) store = {0};
    if (!store_open(&store, host, error))
        return false;
    find_kind(changes, host, COPY_SETTINGS);
    find_kind(changes, host, COPY_FOLDER);
    return !names->count || keep_named(changes, host, names, error);
}

void private_changes_list(const struct private_changes *changes, const struct host *host,
                          struct buffer *out)
{
    for (size_t i = 0; i < changes->count; i++)
        change_add_line(&changes->items[i], host, out);
}

void private_changes_show(const struct private_changes *changes, const struct host *host,
                          struct buffer *out)
{
    for (size_t i = 0; i < changes->count; i++)
        change_add_whole(&changes->items[i], host, out);
}

/*
 * Returns the changes of the keys that share a file with number `*index`, and moves that to the
 * last of them. The caller owns the result.
 */
static json_t *collect_keys(const struct private_changes *changes, size_t *index)
{
    const struct private_change *first = &changes->items[*index];
    json_t *keys = json_object();
    for (size_t i = *index; i < changes->count; i++) {
        const struct private_change *change = &changes->items[i];
        if (change->kind != CHANGE_SETTING || change->file != first->file ||
            !text_equal(change->copy.place, first->copy.place))
            break;
        json_object_set_nocheck(keys, change->name, change->after);
        *index = i;
    }
    return keys;
}

static bool accept_remote(const struct private_change *change, const struct host *host,
                          struct error *error)
{
    AUTO(remotes) remotes = {0};
    if (!remotes_load(&remotes, host, change->copy.place, error))
        return false;
    remotes_accept(&remotes, change->name);
    return remotes_save(&remotes, error);
}

static bool cut_links_of_targets(const struct private_changes *changes, const struct host *host,
                                 struct error *error)
{
    AUTO(strings) targets = {0};
    for (size_t i = 0; i < changes->count; i++)
        change_find_targets(&changes->items[i], host, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        if (!folder_cut_hard_links(targets.items[i], error))
            return false;
    }
    return true;
}

bool private_changes_accept(const struct private_changes *changes, const struct host *host,
                            struct strings *notes, struct error *error)
{
    AUTO(store) store = {0};
    bool done = store_open(&store, host, error) && cut_links_of_targets(changes, host, error);
    for (size_t i = 0; done && i < changes->count; i++) {
        const struct private_change *change = &changes->items[i];
        AUTO_JSON json_t *keys = change->kind == CHANGE_SETTING ? collect_keys(changes, &i) : NULL;
        if (keys)
            done = config_copy_accept(&change->copy, change->file, keys, notes, error);
        else if (change->kind == CHANGE_FILE)
            done = folder_copy_accept(&change->copy, change->name, &change->entry, notes, error);
        else
            done = accept_remote(change, host, error);
    }
    return done;
}

bool private_changes_drop(const struct private_changes *changes, const struct host *host,
                          struct strings *notes, struct error *error)
{
    AUTO(store) store = {0};
    bool done = store_open(&store, host, error);
    for (size_t i = 0; done && i < changes->count; i++) {
        const struct private_change *change = &changes->items[i];
        AUTO_JSON json_t *keys = change->kind == CHANGE_SETTING ? collect_keys(changes, &i) : NULL;
        if (keys)
            done = config_copy_drop(&change->copy, change->file, keys, error);
        else if (change->kind == CHANGE_FILE)
            done = folder_copy_drop(&change->copy, change->name, error);
        else
            strings_format(notes, "%s stays in your config until you run `git remote remove`.",
                           change->name);
    }
    return done;
}

void private_changes_release(struct private_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        private_change_release(&changes->items[i]);
    free_pointer(&changes->items);
    changes->count = 0;
    strings_release(&changes->faults);
}
