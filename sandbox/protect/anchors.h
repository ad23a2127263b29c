/*
 * Keeps the project at its path where no mount can. A write grant above it lets a command rename
 * it, or a directory on the way, which takes every control away from the path that names it.
 */
#ifndef SANDBOX_PROTECT_ANCHORS_H
#define SANDBOX_PROTECT_ANCHORS_H

#include "sandbox/plan/plan.h"

/* A zeroed struct holds nothing, and is safe to release. */
struct anchors {
    const struct host *host;
    /* The directories that commands could rename, innermost first, and a descriptor for each. */
    struct strings paths;
    int *fds;
};

void anchors_hold(struct anchors *anchors, const struct plan *plan);
/* Moves each directory back to its path, and sets aside whatever took its place. */
bool anchors_check(const struct anchors *anchors, struct strings *notices, struct error *error);
void anchors_release(struct anchors *anchors);

#endif
