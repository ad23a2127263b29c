#include "worktree/remote/inventory.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/ignore.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/excludes.h"
#include "worktree/moves.h"

#define FORMAT "%y %m %s %i %T@ %C@ %P\\0"

enum {
    TIMEOUT_S = 600,
    MAX_PATH = 4096,
};

struct filter {
    const struct inventory *inventory;
    struct manifest all;
    size_t next;
    struct manifest *kept;
    struct moves moves;
};

bool inventory_same(const struct entry *left, const struct entry *right)
{
    if (!left || !right)
        return left == right;
    return left->mode == right->mode && left->size == right->size && left->inode == right->inode &&
           left->modified_ns == right->modified_ns && left->changed_ns == right->changed_ns;
}

bool inventory_read(const struct inventory *inventory, const struct entry *entry, size_t limit,
                    struct buffer *out)
{
    bool is_copied =
        inventory->known && inventory_same(entry, manifest_find(inventory->known, entry->path));
    AUTO_FREE char *path =
        path_join(is_copied ? inventory->copies : inventory->directory, entry->path);
    return S_ISREG(entry->mode) &&
           (is_copied ? file_read_real(path, limit, out, NULL)
                      : pod_get_file(inventory->pod, path, limit, out, NULL));
}

/* The time is only compared for equality, so it need not be in nanoseconds. */
static int64_t read_time(char **at)
{
    uint64_t seconds = strtoull(*at, at, 10);
    uint64_t fraction = **at == '.' ? strtoull(*at + 1, at, 10) : 0;
    return (int64_t)((seconds * 10000000000U + fraction) >> 1);
}

static bool may_come_back(const char *path)
{
    AUTO_FREE char *lowered = text_lowered(path);
    AUTO_FREE char *framed = xformat("/%s/", lowered);
    return strlen(path) < MAX_PATH && path_is_plain(path) && !strstr(framed, "/.git/");
}

static bool add_record(struct manifest *manifest, char *record)
{
    if (!*record || !strchr("fld", *record))
        return false;
    char *at = record + 1;
    struct entry entry = {.mode = (mode_t)(strtoul(at, &at, 8) & 0777)};
    if (*record == 'd')
        entry.mode = S_IFDIR;
    else
        entry.mode |= *record == 'f' ? S_IFREG : S_IFLNK;
    entry.size = strtoll(at, &at, 10);
    entry.inode = strtoull(at, &at, 10);
    entry.modified_ns = read_time(&at);
    entry.changed_ns = read_time(&at);
    if (*at != ' ' || !may_come_back(at + 1))
        return false;
    entry.path = xstrdup(at + 1);
    manifest_add(manifest, entry);
    return true;
}

/* A directory is listed only if it is closed, so that what it holds does not seem deleted. */
static bool list_all(const struct inventory *inventory, struct manifest *all, struct error *error)
{
    AUTO(strings) argv = {0};
    AUTO(strings) records = {0};
    AUTO(pod_result) result = {0};
    strings_add_each(&argv, "find", ".", "-ignore_readdir_race", "-mindepth", "1", "-iname", ".git",
                     "-prune", "-o", "-type", "d", "!", "(", "-readable", "-executable", ")",
                     "-printf", FORMAT, "-prune", "-o", "(", "-type", "f", "-o", "-type", "l", ")",
                     "-printf", FORMAT, NULL);
    const struct pod_command command = {argv.items, inventory->directory, .limit = 256 * MIB,
                                        .timeout = TIMEOUT_S};
    if (!pod_run_checked(inventory->pod, &command, &result, error))
        return error_wrap(error, "cannot list %s in the pod", inventory->directory);
    strings_split_at_nul(&records, buffer_text(&result.output), result.output.length);
    for (size_t i = 0; i < records.count; i++) {
        if (!add_record(all, records.items[i]))
            return error_set(error, "the pod's list of its files is malformed");
    }
    manifest_sort(all);
    return true;
}

static bool read_ignore_file(const void *source, const char *path, size_t limit, struct buffer *out)
{
    const struct filter *filter = source;
    const struct entry *file = manifest_find(&filter->all, path + 1);
    return file && inventory_read(filter->inventory, file, limit, out);
}

/* A file that was moved to an ignored place would otherwise arrive only as a deletion. */
static bool is_listed_anyway(const struct filter *filter, const struct entry *entry)
{
    const struct inventory *inventory = filter->inventory;
    return moves_include(&filter->moves, entry) ||
           (inventory->known && manifest_holds(inventory->known, entry->path)) ||
           (inventory->wanted && manifest_holds(inventory->wanted, entry->path));
}

/* Keeps or drops every entry below `directory`, in which "/" is the top of the inventory. */
static void filter_directory(struct filter *filter, const char *directory,
                             const struct ignore *outer, bool ignored)
{
    const struct inventory *inventory = filter->inventory;
    AUTO(ignore) ignore = {outer, directory, {0}};
    if (!ignored)
        ignore_load(&ignore, inventory->for_search ? IGNORE_AS_SEARCH : IGNORE_AS_GIT,
                    read_ignore_file, filter);
    while (filter->next < filter->all.count) {
        struct entry entry = filter->all.entries[filter->next];
        AUTO_FREE char *path = path_join("/", entry.path);
        const char *rest = path_below(path, directory);
        if (text_is_empty(rest))
            return;
        bool is_deeper = strchr(rest, '/') != NULL;
        path[(size_t)(rest - path) + strcspn(rest, "/")] = '\0';
        bool is_out = (ignored || ignore_matches(&ignore, path, is_deeper)) &&
                      !(inventory->named && path_within(inventory->named, path + 1));
        if (is_deeper) {
            filter_directory(filter, path, &ignore, is_out);
            continue;
        }
        filter->next++;
        if (!is_out || (!inventory->for_search && is_listed_anyway(filter, &entry)))
            manifest_add_copy(filter->kept, &entry);
    }
}

bool inventory_take(const struct inventory *inventory, struct manifest *manifest,
                    struct error *error)
{
    struct filter filter = {inventory, .kept = manifest};
    AUTO(ignore) excludes = {.directory = "/"};
    git_excludes_load_project(&excludes, inventory->host);
    bool listed = list_all(inventory, &filter.all, error);
    if (listed && inventory->known)
        moves_open(&filter.moves, inventory->known, &filter.all);
    if (listed)
        filter_directory(&filter, "/", &excludes, false);
    manifest_release(&filter.all);
    moves_release(&filter.moves);
    return listed;
}
