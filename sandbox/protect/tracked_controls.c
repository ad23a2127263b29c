#include "sandbox/protect/tracked_controls.h"

#include <fcntl.h>
#include <poll.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/copies.h"
#include "sandbox/copies/replaced_settings.h"
#include "sandbox/protect/memory.h"

enum {
    /* A folder with more entries holds sources, which commands must be able to change. */
    MAX_HOOK_ENTRIES = 128,
    MAX_SETTINGS_ENTRIES = 4096,
    /* Git writes a folder's files one after the other, and has that long to finish them. */
    CHECKOUT_WAIT_MS = 250,
    CHECKOUT_POLL_MS = 2,
};

/* Returns the innermost checkout with `path` among its files, borrowed, or NULL. */
static const struct checkout *find_checkout(const struct protected_git *git, const char *path)
{
    const struct checkout *found = NULL;
    for (size_t i = 0; i < git->git_dirs.count; i++) {
        if (path_within(path, git->git_dirs.items[i]))
            return NULL;
    }
    for (size_t i = 0; i < git->count; i++) {
        const struct checkout *checkout = &git->checkouts[i];
        if (path_within(path, checkout->tree) &&
            (!found || path_within(checkout->tree, found->tree)))
            found = checkout;
    }
    return found && !text_equal(found->tree, path) ? found : NULL;
}

static struct tracked_folder *add_folder(struct survey_memory *memory, const char *path)
{
    struct tracked_folders *folders = &memory->tracked_folders;
    const struct checkout *checkout = find_checkout(&memory->git, path);
    if (!checkout)
        return NULL;
    folders->items = array_grow(folders->items, folders->count, sizeof(*folders->items));
    folders->items[folders->count] =
        (struct tracked_folder){xstrdup(path), xstrdup(checkout->tree), xstrdup(checkout->git_dir),
                                .hash_size = checkout->hash_size};
    return &folders->items[folders->count++];
}

/* Returns false if the folder has more entries than are `*left`, or holds a repository. */
static bool is_small(const char *folder, size_t *left)
{
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    directory_list_kinds(AT_FDCWD, folder, &names, &others);
    if (names.count > *left || strings_contain(&names, ".git"))
        return false;
    *left -= names.count;
    for (size_t i = 0; i < others.count; i++) {
        AUTO_FREE char *inner = path_join(folder, others.items[i]);
        if (S_ISDIR(file_mode(inner)) && !is_small(inner, left))
            return false;
    }
    return true;
}

/* A folder that has a copy keeps it, so that no checkout of a larger one can lift the protection.
 */
static void measure(struct tracked_folder *folder, const struct host *host)
{
    AUTO(copy) copy = {0};
    size_t left =
        replaced_settings_concern(host, folder->path) ? MAX_SETTINGS_ENTRIES : MAX_HOOK_ENTRIES;
    copy_locate(&copy, host, COPY_FOLDER, folder->path);
    folder->is_source = !file_mode(copy.live) && !is_small(folder->path, &left);
    folder->is_measured = true;
}

static bool is_watched(const struct plan_rules *rules, const char *path)
{
    const struct plan_rule *rule = plan_rules_at(rules, path);
    return rule && rule->access == PLAN_WATCHED;
}

bool tracked_controls_consider(const struct survey *survey, const char *path)
{
    const struct plan *plan = survey->plan;
    if (!copies_could_be_given(plan) || text_is_empty(path_below(path, plan->host->project)))
        return false;
    struct tracked_folder *folder = tracked_folders_find(&plan->memory->tracked_folders, path);
    if (!folder)
        folder = add_folder(plan->memory, path);
    if (!folder)
        return false;
    if (!is_watched(&survey->found, path))
        json_release(&folder->admitted);
    if (!folder->is_measured && S_ISDIR(file_mode(path)))
        measure(folder, plan->host);
    return !folder->is_source;
}

/* Returns false if git is not at work, and has not put the folder into the index either. */
static bool await_checkout(const struct tracked_folder *folder)
{
    AUTO_FREE char *lock = path_join(folder->git_dir, "index.lock");
    int64_t deadline = clock_ms() + CHECKOUT_WAIT_MS;
    while (file_mode(lock) && clock_ms() < deadline)
        poll(NULL, 0, CHECKOUT_POLL_MS);
    return file_mode(lock) || folder->admitted || tracked_is_indexed(folder, "");
}

/* Returns the folder's listing, which the caller owns, if a known commit has each of its files. */
static json_t *list_if_committed(const struct tracked_folder *folder, const struct plan *plan)
{
    AUTO_JSON json_t *listing = folder_scan(folder->path, folder->admitted, true, NULL);
    AUTO(strings) names = {0};
    AUTO(git_versions) versions = {0};
    folder_compare(NULL, listing, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO(folder_entry) entry = {0};
        if (!folder_read(folder->path, names.items[i], &entry, NULL))
            return NULL;
        folder_note(listing, names.items[i], &entry);
        tracked_add_version(folder, names.items[i], &entry, &versions);
    }
    bool is_committed = tracked_find_versions(folder, plan, &versions, NULL);
    for (size_t i = 0; i < versions.count; i++)
        is_committed = is_committed && versions.items[i].is_found;
    return is_committed ? json_incref(listing) : NULL;
}

static bool admit(struct tracked_folder *folder, const struct host *host, json_t *listing,
                  struct strings *notices)
{
    AUTO(store) store = {0};
    AUTO_JSON json_t *nothing = json_object();
    json_t *before = folder->admitted ? folder->admitted : nothing;
    if (replaced_settings_concern(host, folder->path) &&
        !(store_open(&store, host, NULL) && replaced_settings_note(host, before, listing, NULL)))
        return false;
    AUTO(strings) names = {0};
    folder_compare(before, listing, &names);
    tracked_announce(folder, host, &names, notices);
    json_release(&folder->admitted);
    folder->admitted = json_incref(listing);
    return true;
}

static bool is_unchanged(const struct tracked_folder *folder)
{
    AUTO(strings) names = {0};
    AUTO_JSON json_t *now = folder->admitted ? folder_scan(folder->path, NULL, true, NULL) : NULL;
    folder_compare(folder->admitted, now, &names);
    return now && !names.count;
}

/* A mount would not stop a command that has the folder open, so it stays watched until they end. */
bool tracked_controls_may_stay(const struct plan *plan, const char *path, struct strings *notices)
{
    struct tracked_folder *folder =
        plan->memory ? tracked_folders_find(&plan->memory->tracked_folders, path) : NULL;
    if (!folder || !S_ISDIR(file_mode(path)))
        return false;
    if (is_unchanged(folder))
        return folder_cut_hard_links(path, NULL);
    AUTO_JSON json_t *listing = await_checkout(folder) ? list_if_committed(folder, plan) : NULL;
    if (listing && folder_cut_hard_links(path, NULL) && admit(folder, plan->host, listing, notices))
        return true;
    json_release(&folder->admitted);
    return false;
}

bool tracked_controls_have_appeared(const struct plan *plan)
{
    for (size_t i = 0; i < plan->memory->tracked_folders.count; i++) {
        const struct tracked_folder *folder = &plan->memory->tracked_folders.items[i];
        if (folder->admitted || (!folder->is_measured && file_mode(folder->path)))
            return true;
    }
    return false;
}

bool tracked_controls_need_polling(const struct plan *plan)
{
    for (size_t i = 0; plan->memory && i < plan->memory->tracked_folders.count; i++) {
        const struct tracked_folder *folder = &plan->memory->tracked_folders.items[i];
        if (folder->admitted && is_watched(&plan->controls, folder->path))
            return true;
    }
    return false;
}
