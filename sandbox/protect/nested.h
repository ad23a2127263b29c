/*
 * Finds the repositories that the user's git would obey without being sent there: those that a
 * gitlink leads to, and those on the way from the working directory up to the project.
 *
 * One that is harmless stays writable, so that a dependency can be cloned and removed again, and is
 * inspected after each command. One that is not harmless while no command runs is the user's.
 */
#ifndef SANDBOX_PROTECT_NESTED_H
#define SANDBOX_PROTECT_NESTED_H

#include "sandbox/protect/inspection.h"

struct nested {
    /* Every working tree that a gitlink led to. */
    struct strings entered;
    /* The working trees that were not harmless. */
    struct strings armed;
    /* The git directories that were entered and are not trusted. */
    struct strings git_dirs;
    /* The directories that git would take for a repository by their own contents. */
    struct strings laid_out;
};

/* Disarms each such repository that is not trusted, and lists them in the zeroed `nested`. */
void nested_inspect(struct inspection *inspection, struct nested *nested);
void nested_release(struct nested *nested);

#endif
