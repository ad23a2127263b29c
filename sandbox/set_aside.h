/* Moves a file out of harm's way without losing it, and puts it back when the user asks. */
#ifndef SANDBOX_SET_ASIDE_H
#define SANDBOX_SET_ASIDE_H

#include "sandbox/host.h"

/* This is part of the new name of whatever is set aside. */
#define SET_ASIDE_MARK ".set-aside-"
#define SET_ASIDE_ADVICE "If it is yours, /sandbox restore puts it back."

/*
 * Renames the entry at `path`, which lies in `directory`, and records that for the project. Returns
 * the new name, which the caller frees, or NULL with errno set.
 */
char *set_aside_move(const struct host *host, int directory, const char *path);

/* A zeroed list is empty. */
struct set_aside {
    /* The files that are still set aside, by their present paths, oldest first. */
    struct strings paths;
    /* Those among them that have changed since, as commands can still write them. */
    struct strings changed;
};

void set_aside_find(struct set_aside *found, const struct host *host);
/* Returns where the file at `aside` came from. The caller frees it. */
char *set_aside_origin(const char *aside);
/* Puts it back. What has taken its place is kept as NAME.replaced-XXXX. No job may be running. */
bool set_aside_restore(const char *aside, struct error *error);
void set_aside_release(struct set_aside *found);

#endif
