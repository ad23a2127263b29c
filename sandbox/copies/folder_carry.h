/* Decides which of a command's changes in a tracked folder reach the host by themselves. */
#ifndef SANDBOX_COPIES_FOLDER_CARRY_H
#define SANDBOX_COPIES_FOLDER_CARRY_H

#include "sandbox/copies/folder_record.h"
#include "sandbox/copies/tracked.h"

/* Everything is borrowed. The record's listings must be up to date. */
struct folder_carry {
    const struct copy *copy;
    const struct tracked_folder *folder;
    const struct sync *sync;
    struct folder_record *record;
    /* The names that commands cannot read on the host. */
    const struct strings *hidden;
};

/* Puts on the host each file that is now as a known commit has it, and tells the user. */
void folder_carry(const struct folder_carry *carry);

#endif
