/*
 * A read set stands for one piece of work on files, and is current for as long as nothing that the
 * work read has changed. watcher.h finds that out.
 */
#ifndef BASE_READ_SET_H
#define BASE_READ_SET_H

#include "base/table.h"

/* The read sets that rest on one thing. A zeroed list is empty, and one in use must not move. */
struct readers {
    struct dependency *first;
};

/* A zeroed read set is not current, and is safe to release. One in use must not move. */
struct read_set {
    bool is_current;
    /* The larger work that this is a part of, which expires along with it, or NULL. */
    struct read_set *whole;
    struct table parts;
    struct dependency *dependencies;
    /* While the work is under way, this is the read set that it has interrupted, or NULL. */
    struct read_set *interrupted;
};

/* Returns the part called `name`, which `whole` owns, and makes it if it is new. */
struct read_set *read_set_part(struct read_set *whole, const char *name);
/* Forgets what was read, and makes the read set current, for work that is about to begin. */
void read_set_renew(struct read_set *reads);
void read_set_expire(struct read_set *reads);
/* Ends the read set but not its whole, and frees its parts, none of which may be under way. */
void read_set_release(struct read_set *reads);

void readers_add(struct readers *readers, struct read_set *reads);
/* Expires each of them, which leaves the list empty. */
void readers_expire(struct readers *readers);

#endif
