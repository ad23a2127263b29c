/*
 * Copies of the control files from before commands ran, by which any change is taken back. They
 * serve a backend that cannot make those files read-only.
 *
 * Every boundary that has commands running in a project, in any dgc, goes by the same copies. One
 * that took its own could take another's changed file for the user's, and put that back.
 */
#ifndef SANDBOX_PROTECT_COPIES_H
#define SANDBOX_PROTECT_COPIES_H

#include "sandbox/plan/plan.h"

/* A zeroed struct holds no copies, and is safe to release. */
struct copies {
    /* Each copy comes after that of the directory which holds it. */
    struct copy *items;
    size_t count;
    size_t bytes;
    /* While `held` is set, `fd` is the open and locked file that the boundaries share. */
    bool held;
    int fd;
};

/*
 * Makes sure that every protected file has a copy. Call it before each command. `directory` is
 * where dgc keeps private files. After a crash it first runs `copies_check`, with `notices`.
 */
bool copies_hold(struct copies *copies, const struct plan *plan, const char *directory,
                 struct strings *notices, struct error *error);
/* Sets aside what differs, never deleting it, and puts the copy in its place. */
bool copies_check(const struct copies *copies, const struct plan *plan, struct strings *notices,
                  struct error *error);
/* Drops the copies. Call it when no command is running any more, and after the last check. */
void copies_release(struct copies *copies);

#endif
