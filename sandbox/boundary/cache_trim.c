/*
 * A tool copes with the loss of its whole folder, but often not with that of a part. So folders go
 * whole, and only one that is over the limit by itself is thinned.
 */
#include "sandbox/boundary/cache_trim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/random.h"
#include "base/tree_size.h"
#include "sandbox/boundary/cache_lock.h"
#include "sandbox/planning/kept_cache.h"
#include "sandbox/planning/kept_tools.h"
#include "sandbox/project_record.h"

enum {
    MAX_DEPTH = 128,
    MAX_NAMES_SHOWN = 5,
};

struct store {
    char *path;
    int folder;
};

struct part {
    /* The name is borrowed from the trim's list, and the store from the trim. */
    const char *name;
    const struct store *store;
    struct tree_size size;
};

struct trim {
    uint64_t limit;
    time_t safe_since;
    struct store cache;
    struct store tools;
    /* Parts are moved here, and removed when the lock is free again. */
    int trash;
    int lock;
    struct buffer visit;
    bool is_interrupted;
    struct strings names;
    /* There is one for each name, and the oldest is first. */
    struct part *parts;
    struct strings removed;
    struct strings thinned;
    const struct store *thinned_store;
};

static void trim_release(struct trim *trim)
{
    free_pointer(&trim->cache.path);
    fd_close(&trim->cache.folder);
    free_pointer(&trim->tools.path);
    fd_close(&trim->tools.folder);
    fd_close(&trim->trash);
    fd_close(&trim->lock);
    buffer_release(&trim->visit);
    strings_release(&trim->names);
    free_pointer(&trim->parts);
    strings_release(&trim->removed);
    strings_release(&trim->thinned);
}

static bool enter(struct trim *trim)
{
    trim->is_interrupted = trim->is_interrupted || !cache_lock_enter(trim->lock, &trim->visit);
    return !trim->is_interrupted;
}

static int compare_ages(const void *left, const void *right)
{
    const struct part *first = left;
    const struct part *second = right;
    return time_compare(first->size.changed, second->size.changed);
}

static void measure(struct trim *trim)
{
    AUTO(strings) entries = {0};
    directory_list(trim->cache.folder, ".", &trim->names);
    directory_list(trim->tools.folder, ".", &entries);
    size_t in_cache = trim->names.count;
    strings_extend(&trim->names, &entries);
    trim->parts = xcalloc(trim->names.count + 1, sizeof(*trim->parts));
    for (size_t i = 0; i < trim->names.count; i++) {
        const char *name = trim->names.items[i];
        const struct store *store = i < in_cache ? &trim->cache : &trim->tools;
        trim->parts[i] = (struct part){name, store, tree_measure(store->folder, name, SIZE_MAX)};
    }
    qsort(trim->parts, trim->names.count, sizeof(*trim->parts), compare_ages);
}

static uint64_t total_size(const struct trim *trim)
{
    uint64_t total = 0;
    for (size_t i = 0; i < trim->names.count; i++)
        total += trim->parts[i].size.bytes;
    return total;
}

/* Returns what the user calls the part. The caller frees it. */
static char *label_of(const struct trim *trim, const struct part *part)
{
    if (part->store == &trim->cache)
        return xstrdup(part->name);
    AUTO_FREE char *path = kept_tools_entry_path(part->name);
    return xformat("%s%s", *path == '/' ? "" : "~/", path);
}

/* A folder that could not be read whole may hold something new. */
static bool discard_if_old(struct trim *trim, const struct part *part)
{
    if (part->size.changed.tv_sec >= trim->safe_since || part->size.is_partial || !enter(trim))
        return false;
    /* Moving a folder needs the right to write in it, which Go takes from its own. */
    AUTO_CLOSE int folder =
        openat(part->store->folder, part->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0)
        fchmod(folder, 0700);
    AUTO_FREE char *aside = random_hex(8);
    bool is_moved = renameat(part->store->folder, part->name, trim->trash, aside) == 0;
    cache_lock_leave(trim->lock);
    if (is_moved)
        strings_push(&trim->removed, label_of(trim, part));
    return is_moved;
}

/* Removes the old files in a tree, and returns whether there was one. */
static bool thin(struct trim *trim, int parent, const char *name, int depth)
{
    struct stat status;
    if (!file_status(parent, name, &status))
        return false;
    if (!S_ISDIR(status.st_mode)) {
        if (os_changed(&status).tv_sec >= trim->safe_since || !enter(trim))
            return false;
        bool is_removed = unlinkat(parent, name, 0) == 0;
        cache_lock_leave(trim->lock);
        return is_removed;
    }
    /* The files of a folder that was moved here keep their times. Only its own shows the move. */
    if (os_changed(&status).tv_sec >= trim->safe_since &&
        time_compare(os_changed(&status), os_modified(&status)) != 0)
        return false;
    AUTO_CLOSE int folder = depth < MAX_DEPTH ? directory_open_below(parent, name) : -1;
    AUTO(strings) names = {0};
    directory_list(folder, ".", &names);
    bool has_removed = false;
    for (size_t i = 0; i < names.count && !trim->is_interrupted; i++)
        has_removed = thin(trim, folder, names.items[i], depth + 1) || has_removed;
    return has_removed;
}

static void shrink(struct trim *trim)
{
    uint64_t total = total_size(trim);
    for (size_t i = 0; i < trim->names.count && total > trim->limit; i++) {
        struct part *part = &trim->parts[i];
        uint64_t before = part->size.bytes;
        if (discard_if_old(trim, part)) {
            part->size.bytes = 0;
        } else if (before > trim->limit && thin(trim, part->store->folder, part->name, 0)) {
            strings_push(&trim->thinned, label_of(trim, part));
            trim->thinned_store = part->store;
            part->size = tree_measure(part->store->folder, part->name, SIZE_MAX);
        }
        total = total - before + part->size.bytes;
    }
}

static void describe(const struct trim *trim, struct strings *report)
{
    AUTO_FREE char *limit = size_describe(trim->limit);
    AUTO_FREE char *removed = strings_summary(&trim->removed, MAX_NAMES_SHOWN);
    AUTO_FREE char *thinned = strings_summary(&trim->thinned, MAX_NAMES_SHOWN);
    if (trim->removed.count)
        strings_format(report,
                       "The commands' kept cache was over %s, so its oldest parts went: %s.", limit,
                       removed);
    if (trim->thinned.count)
        strings_format(report,
                       "In the commands' kept cache, %s was over %s, so its old files went. If its "
                       "tool complains, delete the rest of it in %s.",
                       thinned, limit, trim->thinned_store->path);
    if (trim->is_interrupted || total_size(trim) <= trim->limit)
        return;
    const struct part *largest = trim->parts;
    for (size_t i = 1; i < trim->names.count; i++) {
        if (trim->parts[i].size.bytes > largest->size.bytes)
            largest = &trim->parts[i];
    }
    AUTO_FREE char *total = size_describe(total_size(trim));
    strings_format(
        report,
        "The commands' kept cache holds %s, over its limit of %s, and dgc removes nothing "
        "that was written lately. Its largest part is %s/%s, which you can delete.",
        total, limit, largest->store->path, largest->name);
}

static struct store open_store(const struct host *host, const char *kind)
{
    char *path = host_project_state(host, kind);
    return (struct store){path, directory_open_real(path)};
}

bool cache_trim(const struct host *host, uint64_t limit, time_t safe_since, struct strings *report)
{
    AUTO(trim) trim = {limit,
                       safe_since,
                       open_store(host, KEPT_CACHES),
                       open_store(host, TOOLS_STORE),
                       .trash = -1,
                       .lock = cache_lock_open(host)};
    AUTO_FREE char *trash = xformat("%s" REMOVAL_SUFFIX, trim.cache.path);
    if (trim.cache.folder < 0 || !enter(&trim))
        return false;
    cache_lock_leave(trim.lock);
    /* The trash's own lock keeps a second trim away. */
    if (mkdir(trash, 0700) == 0 || errno == EEXIST)
        trim.trash = directory_lock(AT_FDCWD, trash);
    if (trim.trash < 0)
        return false;
    measure(&trim);
    shrink(&trim);
    directory_remove_tree(AT_FDCWD, trash);
    describe(&trim, report);
    return !trim.is_interrupted;
}
