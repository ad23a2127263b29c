/*
 * Tells what the user did from what a job did. While every process of a boundary sleeps, none
 * writes, so a file that changed in that time is the user's.
 */
#ifndef SANDBOX_PROTECT_ACTIVITY_H
#define SANDBOX_PROTECT_ACTIVITY_H

#include <sys/types.h>

#include "base/stamp.h"
#include "base/strings.h"

/* A zeroed struct knows of no process, and takes every change for a command's. */
struct activity {
    /* The boundary's first process, which the owner sets. */
    pid_t root;
    /* What the last look found if all were asleep, and the first and last look that found that. */
    char *sleepers;
    struct period sleep;
    /* The files that were found to be the user's, each with its stamp. */
    struct strings vouched;
    /* The watched paths among those, which the next survey protects as they are. */
    struct strings admitted;
};

/*
 * Looks at the processes, or with `have_run` takes it as known that they have. Returns the sleep
 * that has thereby ended, or a zeroed period.
 */
struct period activity_look(struct activity *activity, bool have_run);
/* Returns true if no process has run since the first look that found them as they are. */
bool activity_is_asleep(const struct activity *activity);
/* Returns true if the entry at `path` has changed during the present sleep. */
bool activity_slept_through(const struct activity *activity, const char *path);
/* Returns true if that holds now, or held at an earlier call and the file is still as it was then.
 */
bool activity_vouches(struct activity *activity, const char *path);
void activity_release(struct activity *activity);

#endif
