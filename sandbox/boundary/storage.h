/* The host directory behind the private home and temporary directories of one launch. */
#ifndef SANDBOX_BOUNDARY_STORAGE_H
#define SANDBOX_BOUNDARY_STORAGE_H

#include "sandbox/plan/plan.h"

/* Zeroed, it is not made yet. */
struct storage {
    char *path;
    /* Locked while the launch lives, which is how a later launch tells what a crash left. */
    int lock;
};

/* Makes it unless that is done, and clears what crashed launches left beside it. */
bool storage_open(struct storage *storage, const struct host *host, const struct policy *policy,
                  struct error *error);
/* Removes the directory. No confined process may be left. */
void storage_release(struct storage *storage);

#endif
