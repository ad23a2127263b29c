/*
 * Finds the repositories that the user's git would obey without being sent there: those that a
 * gitlink leads to, those on the way from the working directory up to the project, and the loose
 * ones, which `git add` or `git commit -a` would come upon.
 *
 * One that is harmless stays writable, so that a dependency can be cloned and removed again, and is
 * inspected after each command. One that is not harmless while no command runs is the user's.
 */
#ifndef SANDBOX_PROTECT_NESTED_H
#define SANDBOX_PROTECT_NESTED_H

#include "sandbox/protect/inspection.h"

struct nested {
    /* Every working tree that a gitlink led to, or that is loose. */
    struct strings entered;
    /* The working trees that were not harmless. */
    struct strings armed;
    /* The git directories that were entered and are not trusted. */
    struct strings git_dirs;
    /* The directories that git would take for a repository by their own contents. */
    struct strings laid_out;
};

/* Which loose repositories an inspection takes in. */
enum nested_reach {
    NESTED_LINKED,
    /* Those of the last search if that has only just been made, and else of a new one. */
    NESTED_RECENT,
    NESTED_SEARCH,
};

/* Disarms each such repository that is not trusted, and lists them in the zeroed `nested`. */
void nested_inspect(struct inspection *inspection, enum nested_reach reach, struct nested *nested);
/*
 * With a watcher, this reads the indexes and folders that have changed, and expires the survey and
 * STEP_NESTED if they now lead to other repositories. Call it before asking whether those are due.
 */
void nested_renew(struct plan *plan);
void nested_release(struct nested *nested);

#endif
