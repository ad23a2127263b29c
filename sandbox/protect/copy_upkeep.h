/* Keeps the private copies that a plan's controls name in being, and in step with the host. */
#ifndef SANDBOX_PROTECT_COPY_UPKEEP_H
#define SANDBOX_PROTECT_COPY_UPKEEP_H

#include "sandbox/plan/plan.h"

/* Everything is borrowed. */
struct copy_upkeep {
    struct plan *plan;
    /* The user's settings now. */
    const struct policy *policy;
    bool commands_running;
    struct strings *notices;
    /* The faults that the user has heard of, which the owner keeps from one time to the next. */
    struct strings *faults;
};

/* Returns false if a copy cannot be had, so that a new survey must make its files read-only. */
bool copy_upkeep_merge(const struct copy_upkeep *upkeep);
/* Makes the next merge take in every copy, for when the settings have changed. */
void copy_upkeep_expire(struct plan *plan);
/* Returns true if a repository can now have copies, which a new survey must give it. */
bool copy_upkeep_make_room(const struct copy_upkeep *upkeep);

#endif
