/* A hash table from text to pointers. A zeroed one is empty. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>

/* It copies the keys, and borrows the values, which are never NULL. */
struct table {
    struct table_entry **buckets;
    size_t bucket_count;
    size_t count;
};

/* Returns the value under `key`, or NULL. */
void *table_get(const struct table *table, const char *key);
/* `key` must not be in the table. */
void table_add(struct table *table, const char *key, void *value);
/* Uses the table as a set. Returns false if `key` was in it already. */
bool table_add_once(struct table *table, const char *key);
void table_remove(struct table *table, const char *key);
/* Empties the table, and then passes each value to `dispose`, unless that is NULL. */
void table_clear(struct table *table, void (*dispose)(void *value));
void table_release(struct table *table);

#endif
