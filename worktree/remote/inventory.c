#include "worktree/remote/inventory.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/ignore.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "worktree/moves.h"

#define FORMAT "%y %m %s %i %T@ %C@ %P\\0"

enum {
    TIMEOUT_S = 600,
    MAX_PATH = 4096,
};

struct sifting {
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
                      : pod_get_file(inventory->pod, path, limit, out, NULL, NULL));
}

/* Only ever compared, so any number that stands for the digits will do. */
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

static void add_patterns(const struct sifting *sifting, struct ignore *ignore, const char *name)
{
    AUTO_FREE char *path = path_join(ignore->directory, name);
    const struct entry *file = manifest_find(&sifting->all, path + 1);
    AUTO(buffer) content = {0};
    if (file && inventory_read(sifting->inventory, file, MIB, &content))
        ignore_add(ignore, buffer_text(&content));
}

/* A file that was moved to an ignored place would otherwise arrive only as a deletion. */
static bool is_listed_anyway(const struct sifting *sifting, const struct entry *entry)
{
    const struct inventory *inventory = sifting->inventory;
    return moves_explain(&sifting->moves, entry) ||
           (inventory->known && manifest_holds(inventory->known, entry->path)) ||
           (inventory->wanted && manifest_holds(inventory->wanted, entry->path));
}

/* Takes every entry below `directory`, for which the inventory's own is "/". */
static void sift(struct sifting *sifting, const char *directory, const struct ignore *outer,
                 bool ignored)
{
    const struct inventory *inventory = sifting->inventory;
    AUTO(ignore) ignore = {outer, directory, {0}};
    if (!ignored)
        add_patterns(sifting, &ignore, ".gitignore");
    if (!ignored && inventory->for_search)
        add_patterns(sifting, &ignore, ".ignore");
    while (sifting->next < sifting->all.count) {
        struct entry entry = sifting->all.entries[sifting->next];
        AUTO_FREE char *path = path_join("/", entry.path);
        const char *rest = path_below(path, directory);
        if (text_is_empty(rest))
            return;
        bool is_deeper = strchr(rest, '/') != NULL;
        path[(size_t)(rest - path) + strcspn(rest, "/")] = '\0';
        bool is_out = (ignored || ignore_matches(&ignore, path, is_deeper)) &&
                      !(inventory->named && path_within(inventory->named, path + 1));
        if (is_deeper) {
            sift(sifting, path, &ignore, is_out);
            continue;
        }
        sifting->next++;
        if (!is_out || (!inventory->for_search && is_listed_anyway(sifting, &entry)))
            manifest_add_copy(sifting->kept, &entry);
    }
}

bool inventory_take(const struct inventory *inventory, struct manifest *manifest,
                    struct error *error)
{
    struct sifting sifting = {inventory, .kept = manifest};
    AUTO(ignore) private_lists = {.directory = "/"};
    git_add_private_ignores(&private_lists, inventory->host);
    bool listed = list_all(inventory, &sifting.all, error);
    if (listed && inventory->known)
        moves_open(&sifting.moves, inventory->known, &sifting.all);
    if (listed)
        sift(&sifting, "/", &private_lists, false);
    manifest_release(&sifting.all);
    moves_release(&sifting.moves);
    return listed;
}
