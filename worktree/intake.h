/* Copies files into the objects. With many, a child reads and hashes while this process stores. */
#ifndef WORKTREE_INTAKE_H
#define WORKTREE_INTAKE_H

#include "worktree/objects.h"

/* The files to store. A zeroed one is empty. */
struct intake {
    struct entry **entries;
    size_t count;
};

/* Borrows the entry of a file or link, which has no hash yet. */
void intake_add(struct intake *intake, struct entry *entry);
/*
 * Puts each file below the borrowed `root`, and gives its entry the hash. One that cannot be read,
 * or whose mode has changed, gets none. Only a worker may call it.
 */
bool intake_store(const struct intake *intake, int root, struct objects *objects,
                  struct error *error);
/* Does the same for one file, in this process. */
bool intake_store_one(struct entry *entry, int root, struct objects *objects, struct error *error);
void intake_release(struct intake *intake);

#endif
