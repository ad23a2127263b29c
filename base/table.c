#include "base/table.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct table_entry {
    struct table_entry *next;
    void *value;
    char key[];
};

/* The hash is FNV-1a. */
static struct table_entry **bucket_of(const struct table *table, const char *key)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * UINT64_C(1099511628211);
    return &table->buckets[(hash ^ (hash >> 32)) & (table->bucket_count - 1)];
}

static struct table_entry **find(const struct table *table, const char *key)
{
    struct table_entry **link = table->count ? bucket_of(table, key) : NULL;
    while (link && *link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link && *link ? link : NULL;
}

static void insert(struct table *table, struct table_entry *entry)
{
    struct table_entry **bucket = bucket_of(table, entry->key);
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(struct table *table)
{
    const struct table old = *table;
    table->bucket_count = old.bucket_count ? old.bucket_count * 2 : 4;
    table->buckets = xcalloc(table->bucket_count, sizeof(struct table_entry *));
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct table_entry *entry = old.buckets[i], *next = NULL; entry; entry = next) {
            next = entry->next;
            insert(table, entry);
        }
    }
    free(old.buckets);
}

void *table_get(const struct table *table, const char *key)
{
    struct table_entry **link = find(table, key);
    return link ? (*link)->value : NULL;
}

void table_add(struct table *table, const char *key, void *value)
{
    if (table->count == table->bucket_count)
        grow(table);
    size_t size = strlen(key) + 1;
    struct table_entry *entry = xrealloc(NULL, sizeof(*entry) + size, 1);
    entry->value = value;
    memcpy(entry->key, key, size);
    insert(table, entry);
    table->count++;
}

bool table_add_once(struct table *table, const char *key)
{
    static char present;
    if (find(table, key))
        return false;
    table_add(table, key, &present);
    return true;
}

void table_remove(struct table *table, const char *key)
{
    struct table_entry **link = find(table, key);
    if (!link)
        return;
    struct table_entry *entry = *link;
    *link = entry->next;
    table->count--;
    free(entry);
}

void table_clear(struct table *table, void (*dispose)(void *value))
{
    const struct table old = *table;
    *table = (struct table){0};
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct table_entry *entry = old.buckets[i], *next = NULL; entry; entry = next) {
            next = entry->next;
            if (dispose)
                dispose(entry->value);
            free(entry);
        }
    }
    free(old.buckets);
}

void table_release(struct table *table)
{
    table_clear(table, NULL);
}
