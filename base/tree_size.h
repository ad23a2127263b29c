/* How much a tree holds, and when it last changed. No link is followed. */
#ifndef BASE_TREE_SIZE_H
#define BASE_TREE_SIZE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

struct tree_size {
    /* A sparse file counts in full, and a file with several names once. */
    uint64_t bytes;
    /* The latest change time in it. Unlike a modification time, no program can set that back. */
    struct timespec changed;
    /* A part was unreadable, too deep or past the count of entries, and is left out. */
    bool is_partial;
};

/* Measures `name` in the borrowed `directory`, by at most `max_entries`. What is absent is empty.
 */
struct tree_size tree_measure(int directory, const char *name, size_t max_entries);
/* Orders two times as `strcmp` orders text. */
int time_compare(struct timespec left, struct timespec right);
/* Returns text such as "1.5 GiB", which the caller frees. */
char *size_describe(uint64_t bytes);

#endif
