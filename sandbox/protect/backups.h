/*
 * Backups of the control files from before commands ran, by which any change is taken back. They
 * serve a backend that cannot make those files read-only.
 *
 * Every boundary that has commands running in a project, in any dgc, goes by the same backups. One
 * that took its own could take another's changed file for the user's, and put that back.
 */
#ifndef SANDBOX_PROTECT_BACKUPS_H
#define SANDBOX_PROTECT_BACKUPS_H

#include "sandbox/plan/plan.h"

/* A zeroed struct holds no backups, and is safe to release. */
struct backups {
    /* Each backup comes after that of the directory which holds it. */
    struct backup *items;
    size_t count;
    size_t bytes;
    /* While `held` is set, `fd` is the open and locked file that the boundaries share. */
    bool held;
    int fd;
};

/*
 * Makes sure that every protected file has a backup. Call it before each command. `directory` is
 * where dgc keeps private files. After a crash it first runs `backups_check`, with `notices`.
 */
bool backups_hold(struct backups *backups, const struct plan *plan, const char *directory,
                  struct strings *notices, struct error *error);
/* Sets aside what differs, never deleting it, and puts the backup in its place. */
bool backups_check(const struct backups *backups, const struct plan *plan, struct strings *notices,
                   struct error *error);
/* Drops the backups. Call it when no command is running any more, and after the last check. */
void backups_release(struct backups *backups);

#endif
