/* The host directory behind the private home and temporary directories of one launch. */
#ifndef SANDBOX_BOUNDARY_STORAGE_H
#define SANDBOX_BOUNDARY_STORAGE_H

#include "sandbox/plan/plan.h"

/* A zeroed struct stands for storage that is not made yet, and is safe to release. */
struct storage {
    char *path;
    /* The directory is locked while in use, so that a later launch can tell what a crash left. */
    int lock;
};

/* Makes the directory unless that is done, and clears what crashed launches left beside it. */
bool storage_open(struct storage *storage, const struct host *host, const struct policy *policy,
                  struct error *error);
/* Removes the directory, after saving what is kept of it. No confined process may be left. */
void storage_release(struct storage *storage);

#endif
