/*
 * Changes a file that other processes may be saving too. Nothing is written into an existing file:
 * each name holds the old content or the new, whole, even after a crash. A file that does not hold
 * what the caller expects is left alone. Paths are real, and no link in them is followed.
 */
#ifndef BASE_FILE_UPDATE_H
#define BASE_FILE_UPDATE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

/* Everything is borrowed. */
struct file_update {
    /* What the file must hold, or NULL if it must not exist. */
    const struct buffer *expected;
    /* What it is to hold, or NULL to remove it. */
    const struct buffer *content;
    /* The hard links that are to lead to the new content too. Any other keeps the old. */
    const struct strings *twins;

    /* Afterwards: how many hard links kept the old content, and whether owner or group changed. */
    size_t names_left;
    bool lost_owner;
};

/*
 * Waits some seconds at most for the file's lock, to be held from reading it until its update. The
 * caller closes `*lock`, which stays as it is if the file cannot be opened.
 */
bool file_update_lock(const char *path, int *lock, struct error *error);
/* Keeps the mode, extended attributes, ACL and, if permitted, owner. Makes missing directories. */
bool file_update_apply(const char *path, struct file_update *update, struct error *error);

#endif
