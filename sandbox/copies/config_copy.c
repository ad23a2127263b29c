#include "sandbox/copies/config_copy.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/carry.h"
#include "sandbox/copies/config_files.h"
#include "sandbox/git/keys.h"
#include "sandbox/git/values.h"

enum {
    MAX_ATTEMPTS = 5,
    MAX_CHANGES = 2000,
    LISTED_KEYS = 8,
    SHOWN_KEY_LENGTH = 80,
    /* `git init` tests modes by giving this one to the config, and is misled by the link. */
    MODE_OF_FAILED_TEST = 0677,
};

const char *const config_copy_names[] = {"config", "config.worktree", NULL};

/* The tables of one merge, which it owns. */
struct merge {
    json_t *values[SIDE_COUNT];
    /* What the host has changed, what goes there, and what stays inside. */
    json_t *incoming;
    json_t *carried;
    json_t *staying;
    struct remotes remotes;
};

static void merge_release(struct merge *merge)
{
    for (size_t side = 0; side < SIDE_COUNT; side++)
        json_release(&merge->values[side]);
    json_release(&merge->incoming);
    json_release(&merge->carried);
    json_release(&merge->staying);
    remotes_release(&merge->remotes);
}

char *config_copy_link(const struct copy *copy, const char *name)
{
    return xformat("%s/" COPY_LINK_PREFIX "%s", copy->directory, name);
}

/* The link is relative, since some libraries refuse a config that leads out of the repository. */
bool config_copy_make(const struct copy *copy, struct error *error)
{
    bool is_new = false;
    if (!copy_make(copy, &is_new, error))
        return false;
    for (const char *const *name = config_copy_names; *name; name++) {
        AUTO_FREE char *link = config_copy_link(copy, *name);
        AUTO_FREE char *target = path_join(CONFIG_COPY_FOLDER, *name);
        if (symlink(target, link) != 0 && errno != EEXIST)
            return error_system(error, "cannot make %s", link);
    }
    return true;
}

static void remove_keys(json_t *table, json_t *keys)
{
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (keys, key, list)
        json_object_del(table, key);
}

/* Returns the changes that give the `keys` their `values`. The caller owns them. */
static json_t *changes_to(const json_t *values, json_t *keys)
{
    json_t *changes = json_object();
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (keys, key, list) {
        json_t *value = json_object_get(values, key);
        json_object_set_new_nocheck(changes, key, value ? json_incref(value) : json_array());
    }
    return changes;
}

/* Git never removes its format's version, so a file without that was emptied or overwritten. */
static bool is_spoiled(const struct merge *merge)
{
    const json_t *version = json_object_get(merge->staying, "core.repositoryformatversion");
    return (version && !json_array_size(version)) || json_object_size(merge->staying) > MAX_CHANGES;
}

static void note_remotes(struct merge *merge)
{
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (merge->carried, key, list) {
        if (glob_match_text("remote.*.url", key))
            remotes_note_added(&merge->remotes, key, git_values_last(merge->carried, key));
    }
}

/* The remotes of a repository that a running job has made are judged when the job has ended. */
static bool is_being_made(const struct sync *sync, const char *git_dir)
{
    return sync->follows_commands && !strings_contain(sync->adopted, git_dir);
}

/* Where both sides have changed a key, the user's change wins. */
static bool find_changes(struct merge *merge, const struct config_files *files,
                         const struct sync *sync, struct error *error)
{
    json_t **values = merge->values;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        values[side] = git_values_parse(&files->found[side]);
    merge->incoming = git_values_compare(values[SIDE_BASE], values[SIDE_HOST]);
    merge->staying = git_values_compare(values[SIDE_BASE], values[SIDE_INSIDE]);
    remove_keys(merge->staying, merge->incoming);
    struct carry carry = {sync->plan, sync->policy,      files->copy->place,
                          NULL,       values[SIDE_HOST], values[SIDE_INSIDE]};
    if (text_equal(files->name, "config") && !is_being_made(sync, files->copy->place)) {
        if (!remotes_load(&merge->remotes, sync->plan->host, files->copy->place, error))
            return false;
        remotes_note(&merge->remotes, values[SIDE_HOST]);
        carry.remotes = &merge->remotes;
    }
    merge->carried = is_spoiled(merge) ? json_object() : carry_choose(&carry, merge->staying);
    remove_keys(merge->staying, merge->carried);
    note_remotes(merge);
    return true;
}

static bool edit(struct merge *merge, struct config_files *files, struct error *error)
{
    struct buffer *wanted = files->wanted;
    AUTO_JSON json_t *inward = json_copy(merge->incoming);
    if ((files->inside_mode & ALLPERMS) == MODE_OF_FAILED_TEST) {
        AUTO_JSON json_t *keys = json_pack("{sn}", "core.filemode");
        AUTO_JSON json_t *reset = changes_to(merge->values[SIDE_HOST], keys);
        json_object_update(inward, reset);
        remove_keys(merge->staying, keys);
        files->inside_mode = 0;
    }
    if (json_object_size(merge->carried) &&
        !git_values_apply(merge->carried, &wanted[SIDE_HOST], error))
        return false;
    config_files_set(files, SIDE_BASE, &wanted[SIDE_HOST]);
    if (!json_object_size(merge->staying))
        config_files_set(files, SIDE_INSIDE, &wanted[SIDE_HOST]);
    else if (json_object_size(inward) && !git_values_apply(inward, &wanted[SIDE_INSIDE], error))
        return error_wrap(error, "the copy inside is damaged, and /git drop mends it");
    return true;
}

static bool is_everyday_key(const char *key, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        enum git_key_kind kind = git_key_classify(key, json_string_value(json_array_get(list, i)));
        if (kind == GIT_KEY_UNLISTED || kind == GIT_KEY_PROMISOR || text_ends_with(key, "url"))
            return false;
    }
    return true;
}

/* The host's rename drops the mount, and until it is back a running job can write the real file. */
static void warn_of_new_keys(const struct merge *merge, const char *path, struct strings *notices)
{
    AUTO(strings) keys = {0};
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (merge->incoming, key, list) {
        if (!is_everyday_key(key, list))
            strings_push(&keys, text_first_line(key, SHOWN_KEY_LENGTH));
    }
    AUTO_FREE char *summary = strings_summary(&keys, SIZE_MAX);
    if (keys.count)
        strings_format(notices,
                       "%s got %s while confined commands ran, and a job may have had a moment to "
                       "write it. Such a key can run a program or redirect your git: remove it "
                       "unless you set it.",
                       path, summary);
}

static void name_new_remotes(const struct merge *merge, const char *path, struct strings *notices)
{
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (merge->carried, key, list) {
        const char *name = text_after(key, "remote.");
        if (name && text_ends_with(name, ".url"))
            strings_format(notices,
                           "A command added the remote %.*s (%s) to %s. No branch tracks it there "
                           "until you accept it with /git.",
                           (int)(strlen(name) - strlen(".url")), name,
                           git_values_last(merge->carried, key), path);
    }
}

/* A record lists the keys that were private last time, so that the user hears of each once. */
static void name_private_keys(const struct config_files *files, json_t *staying, const char *path,
                              struct strings *notices)
{
    AUTO_FREE char *record = xformat("%s.told", files->name);
    AUTO(buffer) before = {0};
    AUTO(buffer) now = {0};
    AUTO(strings) told = {0};
    AUTO(strings) news = {0};
    copy_read(files->copy, record, &before, NULL);
    strings_split_at_nul(&told, buffer_text(&before), before.length);
    const char *key = NULL;
    json_t *list = NULL;
    size_t count = 0;
    json_object_foreach (staying, key, list) {
        if (++count > MAX_CHANGES)
            break;
        buffer_add_with_nul(&now, key);
        if (!strings_contain(&told, key))
            strings_push(&news, text_first_line(key, SHOWN_KEY_LENGTH));
    }
    if (!buffer_equal(&before, &now))
        copy_write(files->copy, record, &now, NULL);
    AUTO_FREE char *summary = strings_summary(&news, LISTED_KEYS);
    if (news.count)
        strings_format(notices, "In %s, a command changed %s. " STAYS_INSIDE, path, summary);
}

static bool sync_once(const struct copy *copy, const char *name, const struct sync *sync,
                      struct error *error)
{
    AUTO(config_files) files = {copy, .name = name};
    AUTO(merge) merge = {0};
    if (!config_files_read(&files, error))
        return false;
    const struct buffer *found = files.found;
    if (files.inside_mode && buffer_equal(&found[SIDE_HOST], &found[SIDE_BASE]) &&
        buffer_equal(&found[SIDE_INSIDE], &found[SIDE_BASE]))
        return true;
    bool is_first = !files.inside_mode && !found[SIDE_BASE].length;
    if (!find_changes(&merge, &files, sync, error) || !edit(&merge, &files, error) ||
        !remotes_save(&merge.remotes, error) || !config_files_write(&files, error))
        return false;
    if (merge.remotes.record)
        remotes_note(&merge.remotes, merge.carried);
    AUTO_FREE char *path = path_join(copy->place, name);
    if (sync->follows_commands && !is_first)
        warn_of_new_keys(&merge, path, sync->notices);
    name_new_remotes(&merge, path, sync->notices);
    if (!is_being_made(sync, copy->place))
        name_private_keys(&files, merge.staying, path, sync->notices);
    return remotes_save(&merge.remotes, error);
}

bool config_copy_sync(const struct copy *copy, const char *name, const struct sync *sync,
                      struct error *error)
{
    for (int attempt = 1;; attempt++) {
        errno = 0;
        if (sync_once(copy, name, sync, error))
            return true;
        if (errno != EAGAIN || attempt == MAX_ATTEMPTS)
            return false;
    }
}

bool config_copy_take(const struct copy *copy, const char *name, const struct buffer *kept,
                      struct error *error)
{
    AUTO(config_files) files = {copy, .name = name};
    if (!config_copy_make(copy, error) || !config_files_read(&files, error))
        return false;
    AUTO_JSON json_t *base = git_values_parse(&files.found[SIDE_BASE]);
    AUTO_JSON json_t *host = git_values_parse(&files.found[SIDE_HOST]);
    AUTO_JSON json_t *incoming = git_values_compare(base, host);
    config_files_set(&files, SIDE_HOST, kept);
    config_files_set(&files, SIDE_BASE, kept);
    return git_values_apply(incoming, &files.wanted[SIDE_INSIDE], error) &&
           config_files_write(&files, error);
}

json_t *config_copy_changes(const struct copy *copy, const char *name, struct error *error)
{
    AUTO(config_files) files = {copy, .name = name};
    if (!config_files_read(&files, error))
        return NULL;
    AUTO_JSON json_t *base = git_values_parse(&files.found[SIDE_BASE]);
    AUTO_JSON json_t *host = git_values_parse(&files.found[SIDE_HOST]);
    AUTO_JSON json_t *inside = git_values_parse(&files.found[SIDE_INSIDE]);
    AUTO_JSON json_t *incoming = git_values_compare(base, host);
    json_t *changes = git_values_compare(base, inside);
    remove_keys(changes, incoming);
    return changes;
}

/* The user hears again of a key that becomes private a second time. */
static bool forget_told(const struct config_files *files, const json_t *changes,
                        struct error *error)
{
    AUTO_FREE char *record = xformat("%s.told", files->name);
    AUTO(buffer) content = {0};
    AUTO(strings) told = {0};
    copy_read(files->copy, record, &content, NULL);
    strings_split_at_nul(&told, buffer_text(&content), content.length);
    buffer_resize(&content, 0);
    for (size_t i = 0; i < told.count; i++) {
        if (!json_object_get(changes, told.items[i]))
            buffer_add_with_nul(&content, told.items[i]);
    }
    return copy_write(files->copy, record, &content, error);
}

static bool replaces_a_value(const struct config_files *files, json_t *changes)
{
    AUTO_JSON json_t *host = git_values_parse(&files->found[SIDE_HOST]);
    size_t count = json_object_size(host);
    remove_keys(host, changes);
    return json_object_size(host) != count;
}

bool config_copy_accept(const struct copy *copy, const char *name, json_t *changes,
                        struct strings *notes, struct error *error)
{
    AUTO(config_files) files = {copy, .name = name};
    if (!config_files_read(&files, error) ||
        !git_values_apply(changes, &files.wanted[SIDE_HOST], error) ||
        !git_values_apply(changes, &files.wanted[SIDE_BASE], error) ||
        (replaces_a_value(&files, changes) &&
         !copy_save_replaced(copy, name, &files.found[SIDE_HOST], notes, error)) ||
        !config_files_write(&files, error))
        return false;
    return forget_told(&files, changes, error);
}

bool config_copy_drop(const struct copy *copy, const char *name, json_t *changes,
                      struct error *error)
{
    AUTO(config_files) files = {copy, .name = name};
    if (!config_files_read(&files, error))
        return false;
    AUTO_JSON json_t *base = git_values_parse(&files.found[SIDE_BASE]);
    AUTO_JSON json_t *inside = git_values_parse(&files.found[SIDE_INSIDE]);
    AUTO_JSON json_t *others = git_values_compare(base, inside);
    remove_keys(others, changes);
    /* Starting from the host's text also mends a copy that git cannot read. */
    config_files_set(&files, SIDE_INSIDE, &files.found[SIDE_BASE]);
    return git_values_apply(others, &files.wanted[SIDE_INSIDE], error) &&
           config_files_write(&files, error) && forget_told(&files, changes, error);
}
