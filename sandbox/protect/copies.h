/*
 * For a backend that cannot protect the controls: copies of them from before commands ran, by which
 * any change is taken back.
 *
 * Every boundary that has commands running in a project, in any dgc, goes by the same copies. One
 * that took its own could take another's changed file for the user's, and put that back.
 */
#ifndef SANDBOX_PROTECT_COPIES_H
#define SANDBOX_PROTECT_COPIES_H

#include "sandbox/plan/plan.h"

/* Zeroed, it holds none. */
struct copies {
    /* Each after the directory that holds it. */
    struct copy *items;
    size_t count;
    size_t bytes;
    /* Of the file that the boundaries share, which is locked while this is set. */
    bool held;
    int fd;
};

/* Before each command. `directory` is where dgc keeps private files. May add notices, as a check
 * does. */
bool copies_hold(struct copies *copies, const struct plan *plan, const char *directory,
                 struct strings *notices, struct error *error);
/* Sets aside what differs, never deleting it, and puts the copy in its place. */
bool copies_check(const struct copies *copies, const struct plan *plan, struct strings *notices,
                  struct error *error);
/* When no command is running any more, and the last check is made. */
void copies_release(struct copies *copies);

#endif
