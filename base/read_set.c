#include "base/read_set.h"

#include <stdlib.h>

#include "base/memory.h"

/* A dependency is in two lists: its read set's, which owns it, and one of readers. */
struct dependency {
    struct read_set *reads;
    struct dependency *next_of_reads;
    struct dependency *next_reader;
    struct dependency **link_to_it;
};

struct read_set *read_set_part(struct read_set *whole, const char *name)
{
    struct read_set *part = table_get(&whole->parts, name);
    if (!part) {
        part = xcalloc(1, sizeof(*part));
        part->whole = whole;
        table_add(&whole->parts, name, part);
    }
    return part;
}

static void forget_dependencies(struct read_set *reads)
{
    while (reads->dependencies) {
        struct dependency *dependency = reads->dependencies;
        reads->dependencies = dependency->next_of_reads;
        *dependency->link_to_it = dependency->next_reader;
        if (dependency->next_reader)
            dependency->next_reader->link_to_it = dependency->link_to_it;
        free(dependency);
    }
}

void read_set_renew(struct read_set *reads)
{
    forget_dependencies(reads);
    reads->is_current = true;
}

void read_set_expire(struct read_set *reads)
{
    for (; reads; reads = reads->whole) {
        reads->is_current = false;
        forget_dependencies(reads);
    }
}

static void free_part(void *part)
{
    read_set_release(part);
    free(part);
}

void read_set_release(struct read_set *reads)
{
    reads->is_current = false;
    forget_dependencies(reads);
    table_clear(&reads->parts, free_part);
}

void readers_add(struct readers *readers, struct read_set *reads)
{
    if (readers->first && readers->first->reads == reads)
        return;
    struct dependency *dependency = xcalloc(1, sizeof(*dependency));
    *dependency = (struct dependency){reads, reads->dependencies, readers->first, &readers->first};
    if (readers->first)
        readers->first->link_to_it = &dependency->next_reader;
    readers->first = reads->dependencies = dependency;
}

void readers_expire(struct readers *readers)
{
    while (readers->first)
        read_set_expire(readers->first->reads);
}
