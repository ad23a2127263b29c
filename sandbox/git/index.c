#include "sandbox/git/index.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_BYTES (512 * MIB)

enum {
    HEADER_SIZE = 12,
    MODE_OFFSET = 24,
    STAT_SIZE = 40,
    FLAGS_SIZE = 2,
    EXTENDED_FLAG = 0x40,
    PREFIX_COMPRESSED_VERSION = 4,
    LONGEST_STATED_NAME = 0xFFF,
    EXTENSION_HEADER_SIZE = 8,
    TYPE_MASK = 0170000,
    TYPE_GITLINK = 0160000,
    TYPE_DIRECTORY = 0040000,
};

struct cursor {
    const struct buffer *index;
    size_t at;
    uint32_t version;
    size_t hash_size;
    /* These describe the entry that was read last. */
    uint32_t type;
    size_t stated_length;
};

static uint32_t read_number(const char *bytes)
{
    const unsigned char *b = (const unsigned char *)bytes;
    return (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
}

/* Returns how much of the previous name to drop. The buffer's NUL ends a run-away number. */
static size_t read_dropped_length(struct cursor *cursor)
{
    unsigned char byte = (unsigned char)cursor->index->data[cursor->at++];
    size_t value = byte & 0x7FU;
    while (byte & 0x80) {
        byte = (unsigned char)cursor->index->data[cursor->at++];
        value = (value + 1) << 7 | (byte & 0x7FU);
    }
    return value;
}

/* `name` holds the previous entry's name on the way in. */
static bool read_entry(struct cursor *cursor, struct buffer *name)
{
    const struct buffer *index = cursor->index;
    size_t start = cursor->at;
    size_t flags = start + STAT_SIZE + cursor->hash_size;
    if (flags + 2 * (size_t)FLAGS_SIZE >= index->length)
        return false;
    cursor->type = read_number(index->data + start + MODE_OFFSET) & TYPE_MASK;
    cursor->stated_length = read_number(index->data + flags - 2) & LONGEST_STATED_NAME;
    cursor->at = flags + (index->data[flags] & EXTENDED_FLAG ? 2 * FLAGS_SIZE : FLAGS_SIZE);
    bool compressed = cursor->version == PREFIX_COMPRESSED_VERSION;
    size_t dropped = compressed ? read_dropped_length(cursor) : name->length;
    if (dropped > name->length || cursor->at >= index->length)
        return false;
    buffer_resize(name, name->length - dropped);
    buffer_add_text(name, index->data + cursor->at);
    cursor->at += strlen(index->data + cursor->at) + 1;
    if (!compressed)
        cursor->at = start + (cursor->at - start + 7) / 8 * 8;
    return true;
}

static bool has_header(const struct buffer *index)
{
    return index->length >= HEADER_SIZE && memcmp(index->data, "DIRC", 4) == 0 &&
           read_number(index->data + 4) <= PREFIX_COMPRESSED_VERSION;
}

static struct cursor first_entry(const struct buffer *index, size_t hash_size)
{
    return (struct cursor){index, HEADER_SIZE, read_number(index->data + 4), hash_size, 0, 0};
}

/* The first entry that was asked for. It owns `blob`. */
struct listed_entry {
    mode_t mode;
    char *blob;
};

/* Finds the first entry at or below `path`, or with `only_file` the regular file at `path`. */
static struct listed_entry find_entry(const char *git_dir, size_t hash_size, const char *path,
                                      bool only_file)
{
    AUTO_FREE char *file = path_join(git_dir, "index");
    AUTO(buffer) index = {0};
    if (!file_read(file, MAX_BYTES, &index, NULL) || !has_header(&index))
        return (struct listed_entry){0};
    struct cursor cursor = first_entry(&index, hash_size);
    AUTO(buffer) name = {0};
    for (uint32_t left = read_number(index.data + 8); left; left--) {
        size_t start = cursor.at;
        if (!read_entry(&cursor, &name))
            break;
        mode_t mode = (mode_t)read_number(index.data + start + MODE_OFFSET);
        if (only_file ? S_ISREG(mode) && text_equal(buffer_text(&name), path)
                      : path_within(buffer_text(&name), path))
            return (struct listed_entry){mode, text_hex(index.data + start + STAT_SIZE, hash_size)};
    }
    return (struct listed_entry){0};
}

bool git_index_tracks(const char *git_dir, size_t hash_size, const char *path)
{
    AUTO_FREE char *blob = find_entry(git_dir, hash_size, path, false).blob;
    return blob != NULL;
}

char *git_index_find_file(const char *git_dir, size_t hash_size, const char *path, mode_t *mode)
{
    const struct listed_entry entry = find_entry(git_dir, hash_size, path, true);
    *mode = entry.mode;
    return entry.blob;
}

/* The search for gitlinks, in an index and then in the shared part that it may name. */
struct link_search {
    struct git_links *links;
    /* The shared part's name, or NULL. */
    char *shared;
    /* The types of the entries without a name. Each replaces an entry of the shared part. */
    struct buffer replacements;
    /* The bitmap of those entries, with one byte for each. */
    struct buffer replaced;
};

static void link_search_release(struct link_search *search)
{
    free_pointer(&search->shared);
    buffer_release(&search->replacements);
    buffer_release(&search->replaced);
}

static bool add_link(struct git_links *links, uint32_t type, const char *name)
{
    strings_add(&links->paths, name);
    if (type != TYPE_GITLINK && type != TYPE_DIRECTORY)
        return true;
    size_t length = strlen(name);
    char *path = xstrndup(name, length - (length && name[length - 1] == '/'));
    strings_push(type == TYPE_GITLINK ? &links->gitlinks : &links->sparse, path);
    return path_is_plain(path);
}

/* Git goes by the stated length, so a name that ends elsewhere would be read differently there. */
static bool read_exact_entry(struct cursor *cursor, struct buffer *name)
{
    return read_entry(cursor, name) &&
           cursor->stated_length ==
               (name->length < LONGEST_STATED_NAME ? name->length : LONGEST_STATED_NAME);
}

static uint64_t read_word(const char *bytes)
{
    return (uint64_t)read_number(bytes) << 32 | read_number(bytes + 4);
}

/* Expands the EWAH bitmap at `*at` to a byte for each bit, and moves past it. */
static bool read_bitmap(const char **at, const char *end, struct buffer *bits)
{
    enum {
        MAX_BITS = 1 << 24
    };
    if (end - *at < 12 || read_number(*at + 4) > (size_t)(end - *at - 12) / 8)
        return false;
    size_t words = read_number(*at + 4);
    const char *word = *at + 8;
    *at = word + 8 * words + 4;
    for (uint64_t literals = 0; words; words--, word += 8) {
        uint64_t value = read_word(word);
        uint64_t count = literals ? 64 : (value >> 1 & UINT32_MAX) * 64;
        if (bits->length + count > MAX_BITS)
            return false;
        for (uint64_t i = 0; i < count; i++)
            buffer_add_char(bits, (char)((literals ? value >> i : value) & 1));
        literals = literals ? literals - 1 : value >> 33;
        if (literals >= words)
            return false;
    }
    return true;
}

static bool read_split(struct link_search *search, const char *at, const char *end,
                       size_t hash_size)
{
    AUTO(buffer) deleted = {0};
    if (search->shared || (size_t)(end - at) < hash_size)
        return false;
    search->shared = text_hex(at, hash_size);
    at += hash_size;
    return at == end ||
           (read_bitmap(&at, end, &deleted) && read_bitmap(&at, end, &search->replaced));
}

/* With threads git reads the entries from a table of offsets, which must lead to the same ones. */
static bool offsets_agree(struct cursor cursor, const char *at, const char *end)
{
    AUTO(buffer) name = {0};
    uint32_t left = read_number(cursor.index->data + 8);
    cursor.at = HEADER_SIZE;
    for (at += 4; end - at >= 8; at += 8) {
        uint32_t count = read_number(at + 4);
        if (read_number(at) != cursor.at || count > left)
            return false;
        for (uint32_t i = 0; i < count; i++) {
            struct cursor fresh = cursor;
            fresh.at += STAT_SIZE + cursor.hash_size;
            fresh.at += cursor.index->data[fresh.at] & EXTENDED_FLAG ? 2 * FLAGS_SIZE : FLAGS_SIZE;
            if (!i && cursor.version == PREFIX_COMPRESSED_VERSION &&
                read_dropped_length(&fresh) != name.length)
                return false;
            read_entry(&cursor, &name);
        }
        left -= count;
    }
    return !left;
}

/* The cursor stands after the last entry. */
static bool read_extensions(struct link_search *search, const struct cursor *cursor)
{
    const struct buffer *index = cursor->index;
    if (cursor->at + cursor->hash_size > index->length)
        return false;
    const char *at = index->data + cursor->at;
    const char *end = index->data + index->length - cursor->hash_size;
    /* A last extension may tell git where the extensions begin. */
    size_t marker = EXTENSION_HEADER_SIZE + 4 + cursor->hash_size;
    if ((size_t)(end - index->data) >= marker && memcmp(end - marker, "EOIE", 4) == 0 &&
        read_number(end - marker + EXTENSION_HEADER_SIZE) != cursor->at)
        return false;
    while (end - at >= EXTENSION_HEADER_SIZE) {
        const char *body = at + EXTENSION_HEADER_SIZE;
        size_t size = read_number(at + 4);
        if (size > (size_t)(end - body) ||
            (memcmp(at, "link", 4) == 0 &&
             !read_split(search, body, body + size, cursor->hash_size)) ||
            (memcmp(at, "IEOT", 4) == 0 && !offsets_agree(*cursor, body, body + size)))
            return false;
        at = body + size;
    }
    return true;
}

static enum git_index_state search_file(struct link_search *search, const char *file,
                                        size_t hash_size)
{
    AUTO(buffer) index = {0};
    if (!file_read(file, MAX_BYTES, &index, NULL))
        return file_is_missing(errno) ? GIT_INDEX_READ : GIT_INDEX_UNKNOWN;
    if (!has_header(&index))
        return GIT_INDEX_UNKNOWN;
    struct cursor cursor = first_entry(&index, hash_size);
    AUTO(buffer) name = {0};
    size_t replacements = 0;
    for (uint32_t i = 0; i < read_number(index.data + 8); i++) {
        if (!read_exact_entry(&cursor, &name))
            return GIT_INDEX_FORGED;
        uint32_t type = cursor.type;
        if (i < search->replaced.length && search->replaced.data[i] &&
            replacements < search->replacements.length)
            type = (uint32_t)search->replacements.data[replacements++] << 12;
        if (!name.length && !search->shared)
            buffer_add_char(&search->replacements, (char)(type >> 12));
        else if (!add_link(search->links, type, buffer_text(&name)))
            return GIT_INDEX_FORGED;
    }
    return read_extensions(search, &cursor) ? GIT_INDEX_READ : GIT_INDEX_FORGED;
}

static bool is_sorted(const struct strings *paths)
{
    for (size_t i = 1; i < paths->count; i++) {
        if (strcmp(paths->items[i - 1], paths->items[i]) > 0)
            return false;
    }
    return true;
}

enum git_index_state git_index_find_links(const char *git_dir, size_t hash_size,
                                          struct git_links *links)
{
    AUTO(link_search) search = {.links = links};
    AUTO_FREE char *file = path_join(git_dir, "index");
    enum git_index_state state = search_file(&search, file, hash_size);
    if (state == GIT_INDEX_READ && search.shared) {
        links->shared = xformat("%s/sharedindex.%s", git_dir, search.shared);
        state = search_file(&search, links->shared, hash_size);
    }
    if (!is_sorted(&links->paths))
        strings_sort(&links->paths);
    return state;
}

/* Returns the first of the sorted `paths` that does not come before `key`, or else "". */
static const char *first_from(const struct strings *paths, const char *key)
{
    size_t low = 0;
    for (size_t high = paths->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(paths->items[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < paths->count ? paths->items[low] : "";
}

bool git_links_track(const struct git_links *links, const char *path)
{
    AUTO_FREE char *inside = xformat("%s/", path);
    return text_equal(first_from(&links->paths, path), path) ||
           text_after(first_from(&links->paths, inside), inside);
}

void git_links_release(struct git_links *links)
{
    strings_release(&links->gitlinks);
    strings_release(&links->sparse);
    strings_release(&links->paths);
    free_pointer(&links->shared);
}
