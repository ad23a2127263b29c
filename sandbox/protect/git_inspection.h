/* All the inspections of git's files that are made while commands run, and when one has ended. */
#ifndef SANDBOX_PROTECT_GIT_INSPECTION_H
#define SANDBOX_PROTECT_GIT_INSPECTION_H

#include "sandbox/protect/git_state.h"

/* A zeroed one is empty. */
struct git_inspection {
    struct git_state state;
    /* The git directories that are not trusted, as the last look for them found them. */
    struct strings nested;
    /* That look took in the loose repositories too. */
    bool has_searched;
};

/*
 * Disarms what commands may have left `since`, and counts it in `inspection`. A rebase that is
 * running inside needs its steps, so they and the loose repositories wait for `has_result`.
 */
void git_inspection_run(struct git_inspection *git, struct inspection *inspection,
                        struct timespec since, bool has_result);
void git_inspection_release(struct git_inspection *git);

#endif
