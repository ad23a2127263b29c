#include "sandbox/git/object_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/sha1.h"
#include "base/sha256.h"
#include "base/table.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "sandbox/git/names.h"

/* An object's content, which is borrowed from the table, and which a NUL follows. */
struct span {
    const char *start;
    const char *end;
};

/* The table keeps each object in this form, over which git takes the hash. */
static void encode(struct buffer *out, const char *kind, const char *bytes, size_t length)
{
    buffer_format(out, "%s %zu", kind, length);
    buffer_add_char(out, '\0');
    buffer_add(out, bytes, length);
}

static char *hash(size_t hash_size, const struct buffer *encoded)
{
    return (hash_size == GIT_SHA1_SIZE ? sha1_hex : sha256_hex)(encoded->data, encoded->length);
}

char *git_object_name(size_t hash_size, const char *kind, const struct buffer *content)
{
    AUTO(buffer) encoded = {0};
    encode(&encoded, kind, buffer_text(content), content->length);
    return hash(hash_size, &encoded);
}

static void add_object(struct object_table *table, const char *kind, const char *bytes,
                       size_t length)
{
    AUTO(buffer) encoded = {0};
    encode(&encoded, kind, bytes, length);
    AUTO_FREE char *name = hash(table->hash_size, &encoded);
    if (!table->objects)
        table->objects = json_object();
    json_object_set_new(table->objects, name, json_stringn_nocheck(encoded.data, encoded.length));
}

/* Each object follows a line "NAME KIND SIZE". A line in another form says that one is missing. */
void object_table_add(struct object_table *table, const struct buffer *batch)
{
    const char *end = buffer_text(batch) + batch->length;
    for (const char *at = buffer_text(batch); at < end;) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        if (!line_end)
            return;
        AUTO_FREE char *line = xstrndup(at, (size_t)(line_end - at));
        AUTO(strings) words = {0};
        strings_split(&words, line, " ");
        at = line_end + 1;
        char *rest = NULL;
        size_t size = words.count == 3 ? strtoul(words.items[2], &rest, 10) : 0;
        if (!rest || *rest || size >= (size_t)(end - at))
            continue;
        add_object(table, words.items[1], at, size);
        at += size + 1;
    }
}

bool object_table_has(const struct object_table *table, const char *name)
{
    return json_object_get(table->objects, name) != NULL;
}

static bool find(const struct object_table *table, const char *name, const char *kind,
                 struct span *content)
{
    const json_t *object = name ? json_object_get(table->objects, name) : NULL;
    const char *encoded = json_string_value(object);
    const char *rest = encoded ? text_after(encoded, kind) : NULL;
    if (!rest || *rest != ' ')
        return false;
    *content = (struct span){rest + strlen(rest) + 1, encoded + json_string_length(object)};
    return true;
}

/* Takes a line "KEY NAME" off the front, and returns the name, which the caller frees, or NULL. */
static char *take_header(struct span *content, const char *key)
{
    const char *name = text_after(content->start, key);
    size_t length = name ? git_name_length(name) : 0;
    if (!length || name[length] != '\n')
        return NULL;
    content->start = name + length + 1;
    return xstrndup(name, length);
}

static void add_headers(struct span content, const char *key, struct strings *names)
{
    for (char *name = take_header(&content, key); name; name = take_header(&content, key))
        strings_push(names, name);
}

void object_table_walk(const struct object_table *table, const struct strings *tips,
                       struct strings *commits)
{
    AUTO(strings) queue = {0};
    AUTO(table) seen = {0};
    strings_extend(&queue, tips);
    for (size_t i = 0; i < queue.count; i++) {
        const char *name = queue.items[i];
        struct span content;
        if (!table_add_once(&seen, name))
            continue;
        if (find(table, name, "tag", &content)) {
            add_headers(content, "object ", &queue);
        } else if (find(table, name, "commit", &content)) {
            free(take_header(&content, "tree "));
            add_headers(content, "parent ", &queue);
            strings_add(commits, name);
        }
    }
}

/* A tree is a list of "MODE NAME", each with a NUL and a raw hash. Returns false if it is not. */
static bool search_tree(struct span tree, size_t hash_size, const char *wanted,
                        struct tree_entry *entry)
{
    for (const char *at = tree.start; at < tree.end;) {
        char *name = NULL;
        unsigned long mode = strtoul(at, &name, 8);
        const char *raw = name + strlen(name) + 1;
        if (*name != ' ' || raw > tree.end || (size_t)(tree.end - raw) < hash_size)
            return false;
        if (text_equal(name + 1, wanted)) {
            *entry = (struct tree_entry){(enum git_mode)mode, text_hex(raw, hash_size)};
            return mode != GIT_MODE_ABSENT;
        }
        at = raw + hash_size;
    }
    return true;
}

bool object_table_look_up(const struct object_table *table, const char *commit, const char *path,
                          struct tree_entry *entry)
{
    AUTO(strings) steps = {0};
    struct span content;
    if (!find(table, commit, "commit", &content))
        return false;
    *entry = (struct tree_entry){GIT_MODE_TREE, take_header(&content, "tree ")};
    strings_split(&steps, path, "/");
    for (size_t i = 0; i < steps.count; i++) {
        bool is_tree = entry->mode == GIT_MODE_TREE;
        bool is_known = !is_tree || find(table, entry->name, "tree", &content);
        tree_entry_release(entry);
        if (!is_known || !is_tree)
            return is_known;
        if (!search_tree(content, table->hash_size, steps.items[i], entry))
            return false;
    }
    return true;
}

void object_table_release(struct object_table *table)
{
    json_release(&table->objects);
}

void tree_entry_release(struct tree_entry *entry)
{
    free_pointer(&entry->name);
    entry->mode = GIT_MODE_ABSENT;
}
