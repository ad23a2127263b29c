/* What commands have changed in their private copies of control files, for the user to judge. */
#ifndef SANDBOX_PRIVATE_CHANGES_H
#define SANDBOX_PRIVATE_CHANGES_H

#include "base/buffer.h"
#include "sandbox/host.h"

/* A zeroed list is empty. It holds each change whole, so that what is accepted is what was shown.
 */
struct private_changes {
    struct private_change *items;
    size_t count;
    /* A sentence for each copy that could not be read. */
    struct strings faults;
};

/*
 * Finds the project's changes. With `names`, it finds only the keys, remotes and files that these
 * patterns match, and fails for one that matches nothing.
 */
bool private_changes_find(struct private_changes *changes, const struct host *host,
                          const struct strings *names, struct error *error);
/* Appends a line for each. */
void private_changes_list(const struct private_changes *changes, const struct host *host,
                          struct buffer *out);
/* Appends each in full, with the files in the project that its value names. */
void private_changes_show(const struct private_changes *changes, const struct host *host,
                          struct buffer *out);
/* Makes them on the host, and adds a note of each file that it saved before replacing it. */
bool private_changes_accept(const struct private_changes *changes, const struct host *host,
                            struct strings *notes, struct error *error);
/* Gives commands what the host has again. It adds a note for what it cannot take back. */
bool private_changes_drop(const struct private_changes *changes, const struct host *host,
                          struct strings *notes, struct error *error);
void private_changes_release(struct private_changes *changes);

#endif
