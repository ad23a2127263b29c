#include "sandbox/git/index.h"

#include <stdint.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
    HEADER_SIZE = 12,
    STAT_SIZE = 40,
    FLAGS_SIZE = 2,
    EXTENDED_FLAG = 0x40,
    PREFIX_COMPRESSED_VERSION = 4,
};

struct cursor {
    const struct buffer *index;
    size_t at;
    uint32_t version;
    size_t hash_size;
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

/* Returns true if `visit` ended the walk by returning true. */
static bool walk(const char *git_dir, size_t hash_size, bool (*visit)(void *, const char *),
                 void *data)
{
    AUTO_FREE char *file = path_join(git_dir, "index");
    AUTO(buffer) index = {0};
    if (!file_read(file, 512 * MIB, &index, NULL) || index.length < HEADER_SIZE ||
        memcmp(index.data, "DIRC", 4) != 0)
        return false;
    struct cursor cursor = {&index, HEADER_SIZE, read_number(index.data + 4), hash_size};
    if (cursor.version > PREFIX_COMPRESSED_VERSION)
        return false;
    AUTO(buffer) name = {0};
    for (uint32_t left = read_number(index.data + 8); left && read_entry(&cursor, &name); left--) {
        if (visit(data, buffer_text(&name)))
            return true;
    }
    return false;
}

static bool is_within(void *path, const char *name)
{
    return path_within(name, *(const char **)path);
}

bool git_index_tracks(const char *git_dir, size_t hash_size, const char *path)
{
    return walk(git_dir, hash_size, is_within, &path);
}

static bool add_name(void *names, const char *name)
{
    strings_add(names, name);
    return false;
}

void git_index_list(const char *git_dir, size_t hash_size, struct strings *names)
{
    walk(git_dir, hash_size, add_name, names);
}
