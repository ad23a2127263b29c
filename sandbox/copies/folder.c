#include "sandbox/copies/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/stamp.h"
#include "base/text.h"

enum {
    MAX_ENTRIES = 4096,
    MAX_DEPTH = 16,
    MAX_BYTES = 64 << 20,
};

struct scan {
    const char *folder;
    const json_t *previous;
    bool with_samples;
    json_t *listing;
    struct timespec start;
    size_t entries;
    size_t bytes;
};

static bool read_at(int directory, const char *name, mode_t mode, struct folder_entry *entry,
                    struct error *error)
{
    if (S_ISREG(mode)) {
        entry->kind = mode & S_IXUSR ? ENTRY_PROGRAM : ENTRY_FILE;
        return file_read_at(directory, name, MAX_BYTES, &entry->content, error);
    }
    AUTO_FREE char *target = S_ISLNK(mode) ? file_link_target(directory, name) : NULL;
    entry->kind = target ? ENTRY_LINK : ENTRY_ABSENT;
    if (target)
        buffer_add_text(&entry->content, target);
    return true;
}

bool folder_read(const char *folder, const char *name, struct folder_entry *entry,
                 struct error *error)
{
    AUTO_CLOSE int top = directory_open_real(folder);
    AUTO_CLOSE int parent = top < 0 ? -1 : directory_open_parent(top, name);
    struct stat status;
    if (parent >= 0 && file_status(parent, path_name(name), &status))
        return read_at(parent, path_name(name), status.st_mode, entry, error);
    return file_is_missing(errno) || errno == ELOOP ||
           error_system(error, "cannot read %s/%s", folder, name);
}

/* Returns the folder that holds `name`, which it makes in the place of any file on the way. */
static int clear_way(int top, const char *name)
{
    AUTO(strings) steps = {0};
    strings_split(&steps, name, "/");
    AUTO_CLOSE int current = directory_open_below(top, "");
    for (size_t i = 0; current >= 0 && i + 1 < steps.count; i++) {
        unlinkat(current, steps.items[i], 0);
        int next = directory_make_below(current, steps.items[i], 0777);
        fd_close(&current);
        current = next;
    }
    return take_fd(&current);
}

static bool remove_with_empty_parents(int top, const char *name)
{
    AUTO_FREE char *path = xstrdup(name);
    for (int flags = 0;; flags = AT_REMOVEDIR) {
        AUTO_CLOSE int parent = directory_open_parent(top, path);
        if (parent < 0 || unlinkat(parent, path_name(path), flags) != 0)
            return flags || file_is_missing(errno) || errno == ELOOP || errno == EISDIR;
        if (!strchr(path, '/'))
            return true;
        replace_text(&path, path_parent(path));
    }
}

bool folder_write(const char *folder, const char *name, const struct folder_entry *entry,
                  struct error *error)
{
    AUTO_CLOSE int top = directory_open_real(folder);
    if (entry->kind == ENTRY_ABSENT)
        return (top >= 0 && remove_with_empty_parents(top, name)) ||
               error_system(error, "cannot remove %s/%s", folder, name);
    AUTO_CLOSE int parent = top < 0 ? -1 : clear_way(top, name);
    const char *last = path_name(name);
    struct stat status;
    bool is_folder = parent >= 0 && fstatat(parent, last, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                     S_ISDIR(status.st_mode);
    if (parent < 0 ||
        ((is_folder || entry->kind == ENTRY_LINK) && !directory_remove_tree(parent, last)))
        return error_system(error, "cannot make room for %s/%s", folder, name);
    if (entry->kind == ENTRY_LINK)
        return symlinkat(buffer_text(&entry->content), parent, last) == 0 ||
               error_system(error, "cannot make the link %s/%s", folder, name);
    const struct file_attributes attributes = {entry->kind == ENTRY_PROGRAM ? 0777 : 0666,
                                               .use_umask = true};
    return file_replace_at(parent, last, &entry->content, &attributes, error);
}

static bool cut_hard_links(const char *path, int depth, struct error *error)
{
    struct stat status = {0};
    AUTO(strings) names = {0};
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && depth < MAX_DEPTH)
        directory_list(AT_FDCWD, path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *inner = path_join(path, names.items[i]);
        if (!cut_hard_links(inner, depth + 1, error))
            return false;
    }
    AUTO_FREE char *parent = path_parent(path);
    AUTO(folder_entry) entry = {0};
    return !S_ISREG(status.st_mode) || status.st_nlink == 1 ||
           (folder_read(parent, path_name(path), &entry, error) &&
            folder_write(parent, path_name(path), &entry, error));
}

bool folder_cut_hard_links(const char *path, struct error *error)
{
    return cut_hard_links(path, 0, error);
}

bool folder_entry_equal(const struct folder_entry *left, const struct folder_entry *right)
{
    return left->kind == right->kind && buffer_equal(&left->content, &right->content);
}

void folder_entry_release(struct folder_entry *entry)
{
    buffer_release(&entry->content);
}

void folder_note(json_t *listing, const char *name, const struct folder_entry *entry)
{
    AUTO_FREE char *digest = sha256_hex(buffer_text(&entry->content), entry->content.length);
    AUTO_FREE char *state = xformat("%c %s", "-fxl"[entry->kind], digest);
    if (entry->kind == ENTRY_ABSENT)
        json_object_del(listing, name);
    else
        json_object_set_new(listing, name, json_pack("{ss}", "state", state));
}

const char *folder_state(const json_t *listing, const char *name)
{
    const char *state = json_get_text(json_object_get(listing, name), "state");
    return state ? state : "-";
}

bool folder_is_sample(const char *name)
{
    return text_ends_with(name, ".sample") && !strchr(name, '/');
}

static bool scan_file(struct scan *scan, int directory, const char *name, const struct stat *status,
                      struct error *error)
{
    struct stamp fresh = {0};
    stamp_renew(&fresh, status, scan->start);
    AUTO_FREE char *stamp = fresh.changed_ns ? xformat("%llu %lld", (unsigned long long)fresh.inode,
                                                       (long long)fresh.changed_ns)
                                             : NULL;
    json_t *known = json_object_get(scan->previous, name);
    if (stamp && text_equal(json_get_text(known, "stamp"), stamp))
        return json_object_set(scan->listing, name, known) == 0;
    AUTO(folder_entry) entry = {0};
    if (!read_at(directory, path_name(name), status->st_mode, &entry, error))
        return errno == ENOENT;
    folder_note(scan->listing, name, &entry);
    json_t *noted = json_object_get(scan->listing, name);
    if (noted && stamp)
        json_set_text(noted, "stamp", stamp);
    return noted || entry.kind == ENTRY_ABSENT ||
           error_set(error, "the name of %s is not UTF-8", name);
}

static bool scan_below(struct scan *scan, int directory, const char *prefix, int depth,
                       struct error *error)
{
    AUTO(strings) names = {0};
    if (directory < 0 || !directory_list(directory, ".", &names))
        return error_system(error, "cannot list %s/%s", scan->folder, prefix);
    scan->entries += names.count;
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *name = path_join(prefix, names.items[i]);
        struct stat status;
        if ((!scan->with_samples && folder_is_sample(name)) ||
            !file_status(directory, names.items[i], &status))
            continue;
        scan->bytes += S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
        if (scan->entries > MAX_ENTRIES || scan->bytes > MAX_BYTES || depth > MAX_DEPTH)
            return error_set(error, "it has more than 4,096 files, 16 levels or 64 MiB");
        AUTO_CLOSE int inner =
            S_ISDIR(status.st_mode) ? directory_open_below(directory, names.items[i]) : -1;
        if (S_ISDIR(status.st_mode) ? !scan_below(scan, inner, name, depth + 1, error)
                                    : !scan_file(scan, directory, name, &status, error))
            return false;
    }
    return true;
}

json_t *folder_scan(const char *folder, const json_t *previous, bool with_samples,
                    struct error *error)
{
    AUTO_JSON json_t *listing = json_object();
    struct scan scan = {folder, previous, with_samples, .listing = listing};
    clock_gettime(CLOCK_REALTIME, &scan.start);
    AUTO_CLOSE int top = directory_open_real(folder);
    return scan_below(&scan, top, "", 0, error) ? json_incref(listing) : NULL;
}

void folder_compare(json_t *left, json_t *right, struct strings *names)
{
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (left, name, entry) {
        if (!text_equal(json_get_text(entry, "state"),
                        json_get_text(json_object_get(right, name), "state")))
            strings_add(names, name);
    }
    json_object_foreach (right, name, entry) {
        if (!json_object_get(left, name))
            strings_add(names, name);
    }
    strings_sort(names);
}
