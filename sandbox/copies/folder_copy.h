/*
 * The private copy of a folder of control files, such as a repository's hooks. A record lists both
 * sides as they were last seen. Each function needs an open store.
 */
#ifndef SANDBOX_COPIES_FOLDER_COPY_H
#define SANDBOX_COPIES_FOLDER_COPY_H

#include "sandbox/copies/folder.h"
#include "sandbox/copies/store.h"

/* Makes the copy if it is missing. */
bool folder_copy_make(const struct copy *copy, struct error *error);
/* Takes the host's changes in, carries those of a checkout out, and names the rest. */
bool folder_copy_sync(const struct copy *copy, const struct sync *sync, struct error *error);
/* Moves the host's file `name`, which a command wrote, into the copy. */
bool folder_copy_take(const struct copy *copy, const char *name, struct error *error);

/* Adds the names of the files that commands have changed, and the host has not changed since. */
bool folder_copy_changes(const struct copy *copy, struct strings *names, struct error *error);
/* Puts `entry` on the host, and saves what was there. */
bool folder_copy_accept(const struct copy *copy, const char *name, const struct folder_entry *entry,
                        struct strings *notes, struct error *error);
/* Gives the copy the host's file again. */
bool folder_copy_drop(const struct copy *copy, const char *name, struct error *error);

#endif
