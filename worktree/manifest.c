#include "worktree/manifest.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/file_replace.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

/*
 * A saved file has a line with a header and the time, then each entry's numbers, hash, path and
 * NUL. Version 2 adds the ignore rules, each as "!SOURCE\0LINES\0". Version 3 adds the folders,
 * each as "/MODE PATH\0".
 */
#define HEADER "dgc-manifest 1 "
#define HEADER_WITH_RULES "dgc-manifest 2 "
#define HEADER_WITH_FOLDERS "dgc-manifest 3 "
#define NO_HASH "-"
#define SECOND_NS INT64_C(1000000000)

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec);
}

struct entry entry_of(const char *path, const struct stat *status)
{
    return (struct entry){.path = xstrdup(path),
                          .mode = status->st_mode,
                          .size = status->st_size,
                          .modified_ns = nanoseconds(os_modified(status)),
                          .changed_ns = nanoseconds(os_changed(status)),
                          .inode = status->st_ino};
}

void manifest_stamp(struct manifest *manifest)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    manifest->taken_ns = nanoseconds(now);
}

struct manifest *manifest_folders(struct manifest *manifest)
{
    if (!manifest->folders)
        manifest->folders = xcalloc(1, sizeof(*manifest->folders));
    return manifest->folders;
}

void manifest_add(struct manifest *manifest, struct entry entry)
{
    manifest->entries = array_grow(manifest->entries, manifest->count, sizeof(entry));
    manifest->entries[manifest->count++] = entry;
}

void manifest_add_copy(struct manifest *manifest, const struct entry *entry)
{
    struct entry copy = *entry;
    copy.path = xstrdup(entry->path);
    copy.hash = NULL;
    manifest_add(manifest, copy);
}

void manifest_add_paths(struct manifest *manifest, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        manifest_add(manifest, (struct entry){xstrdup(paths->items[i]), .mode = S_IFREG});
    manifest_sort(manifest);
}

static int compare_entries(const void *left, const void *right)
{
    return path_compare(((const struct entry *)left)->path, ((const struct entry *)right)->path);
}

void manifest_sort(struct manifest *manifest)
{
    if (manifest->count)
        qsort(manifest->entries, manifest->count, sizeof(struct entry), compare_entries);
    if (manifest->folders)
        manifest_sort(manifest->folders);
}

/* Returns the index of the first entry that does not sort before `path`. */
static size_t position_of(const struct manifest *manifest, const char *path)
{
    size_t low = 0;
    for (size_t high = manifest->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (path_compare(manifest->entries[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct entry *manifest_find(const struct manifest *manifest, const char *path)
{
    if (!manifest)
        return NULL;
    size_t index = position_of(manifest, path);
    bool found = index < manifest->count && text_equal(manifest->entries[index].path, path);
    return found ? &manifest->entries[index] : NULL;
}

bool entry_is_content(const struct entry *entry)
{
    return entry && (S_ISREG(entry->mode) || S_ISLNK(entry->mode));
}

bool entry_is_bulk(const struct entry *entry)
{
    return !entry->mode && entry->size > 0;
}

bool manifest_mentions(const struct manifest *manifest, const char *path)
{
    size_t index = position_of(manifest, path);
    return index < manifest->count && path_within(manifest->entries[index].path, path);
}

bool manifest_holds(const struct manifest *manifest, const char *path)
{
    for (size_t i = position_of(manifest, path);
         i < manifest->count && path_within(manifest->entries[i].path, path); i++) {
        if (entry_is_content(&manifest->entries[i]))
            return true;
    }
    return false;
}

bool manifest_leaves_out(const struct manifest *manifest, const char *path)
{
    /* Nothing is listed below what was passed over, so that is the nearest entry before. */
    size_t index = position_of(manifest, path);
    index += index < manifest->count && text_equal(manifest->entries[index].path, path);
    const struct entry *nearest = index ? &manifest->entries[index - 1] : NULL;
    return nearest && !entry_is_content(nearest) && path_within(path, nearest->path);
}

bool manifest_predates(const struct manifest *manifest, int64_t time_ns)
{
    int64_t tick_ns = time_ns % SECOND_NS ? SECOND_NS / 50 : 2 * SECOND_NS;
    return time_ns < manifest->taken_ns - tick_ns;
}

bool manifest_is_unchanged(const struct manifest *manifest, const struct entry *then,
                           const struct entry *now)
{
    if (!then || !now)
        return false;
    /* A second write within one tick of the file system's clock leaves the times as they were. */
    return manifest_predates(manifest, then->changed_ns) && then->mode == now->mode &&
           then->size == now->size && then->modified_ns == now->modified_ns &&
           then->changed_ns == now->changed_ns && then->inode == now->inode;
}

bool manifest_same_folders(const struct manifest *one, const struct manifest *other)
{
    if (!one->folders || !other->folders)
        return one->folders == other->folders;
    bool same = one->folders->count == other->folders->count;
    for (size_t i = 0; same && i < one->folders->count; i++) {
        const struct entry *left = &one->folders->entries[i];
        const struct entry *right = &other->folders->entries[i];
        same = left->mode == right->mode && text_equal(left->path, right->path);
    }
    return same;
}

bool manifest_save(const struct manifest *manifest, const char *file, struct error *error)
{
    AUTO(buffer) out = {0};
    const char *header = manifest->rules ? HEADER_WITH_RULES : HEADER;
    buffer_format(&out, "%s%" PRId64 "\n", manifest->folders ? HEADER_WITH_FOLDERS : header,
                  manifest->taken_ns);
    for (size_t i = 0; manifest->folders && i < manifest->folders->count; i++) {
        buffer_format(&out, "/%x ", (unsigned)manifest->folders->entries[i].mode);
        buffer_add_with_nul(&out, manifest->folders->entries[i].path);
    }
    const char *source = NULL;
    json_t *lines = NULL;
    json_object_foreach (manifest->rules, source, lines) {
        buffer_add_char(&out, '!');
        buffer_add_with_nul(&out, source);
        buffer_add_with_nul(&out, json_string_value(lines));
    }
    for (size_t i = 0; i < manifest->count; i++) {
        const struct entry *entry = &manifest->entries[i];
        buffer_format(&out, "%x %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %s %s",
                      (unsigned)entry->mode, entry->size, entry->modified_ns, entry->changed_ns,
                      entry->inode, entry->hash ? entry->hash : NO_HASH, entry->path);
        buffer_add_char(&out, '\0');
    }
    return file_replace_private(file, &out, error);
}

/* This is several times as fast as strtoull, and every checkpoint reads five numbers a file. */
static uint64_t read_hex(const char **at)
{
    uint64_t value = 0;
    for (; (**at >= '0' && **at <= '9') || (**at >= 'a' && **at <= 'f'); (*at)++)
        value = value << 4 | (uint64_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    *at += **at == ' ';
    return value;
}

static bool parse_entry(struct manifest *manifest, const char *at)
{
    struct entry entry = {0};
    entry.mode = (mode_t)read_hex(&at);
    entry.size = (int64_t)read_hex(&at);
    entry.modified_ns = (int64_t)read_hex(&at);
    entry.changed_ns = (int64_t)read_hex(&at);
    entry.inode = read_hex(&at);
    const char *hash_end = strchr(at, ' ');
    if (!hash_end || !hash_end[1])
        return false;
    entry.hash = text_after(at, NO_HASH) ? NULL : xstrndup(at, (size_t)(hash_end - at));
    entry.path = xstrdup(hash_end + 1);
    manifest_add(manifest, entry);
    return true;
}

/* Moves `*at` from the source to its lines. */
static bool parse_rule(struct manifest *manifest, char **at, const char *end)
{
    const char *source = *at + 1;
    *at += strlen(*at) + 1;
    return *at < end &&
           json_object_set_new_nocheck(manifest->rules, source, json_string_nocheck(*at)) == 0;
}

static bool parse_folder(struct manifest *manifest, const char *at)
{
    mode_t mode = (mode_t)read_hex(&at);
    manifest_add(manifest_folders(manifest), (struct entry){xstrdup(at), .mode = mode});
    return S_ISDIR(mode) && *at;
}

static bool parse_item(struct manifest *manifest, char **at, const char *end)
{
    if (**at == '!')
        return parse_rule(manifest, at, end);
    return **at == '/' ? parse_folder(manifest, *at + 1) : parse_entry(manifest, *at);
}

bool manifest_load(struct manifest *manifest, const char *file, struct error *error)
{
    AUTO(buffer) in = {0};
    if (!file_read(file, 1024 * MIB, &in, error))
        return false;
    char *at = NULL;
    if (text_after(buffer_text(&in), HEADER_WITH_FOLDERS))
        manifest_folders(manifest);
    if (manifest->folders || text_after(buffer_text(&in), HEADER_WITH_RULES))
        manifest->rules = json_object();
    if (manifest->rules || text_after(buffer_text(&in), HEADER))
        manifest->taken_ns = strtoll(in.data + strlen(HEADER), &at, 10);
    if (!at || *at++ != '\n')
        return error_set(error, "%s is in a format that this dgc does not know. Upgrade dgc", file);
    for (; at < in.data + in.length; at += strlen(at) + 1) {
        if (in.data[in.length - 1] || !parse_item(manifest, &at, in.data + in.length))
            return error_set(error, "%s is damaged", file);
    }
    return true;
}

void manifest_note_path(int directory, const char *file, const char *path)
{
    AUTO_CLOSE int fd = openat(directory, file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd >= 0)
        fd_write_all(fd, path, strlen(path) + 1);
}

void manifest_add_noted(struct manifest *manifest, const char *file)
{
    AUTO(buffer) list = {0};
    AUTO(strings) paths = {0};
    file_read(file, 64 * MIB, &list, NULL);
    strings_split_at_nul(&paths, buffer_text(&list), list.length);
    manifest_add_paths(manifest, &paths);
}

void manifest_release(struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->count; i++) {
        free(manifest->entries[i].path);
        free(manifest->entries[i].hash);
    }
    free(manifest->entries);
    json_release(&manifest->rules);
    if (manifest->folders)
        manifest_release(manifest->folders);
    free(manifest->folders);
    *manifest = (struct manifest){0};
}
