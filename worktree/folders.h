/* Makes, removes and sets the modes of folders around a transaction, which knows only files. */
#ifndef WORKTREE_FOLDERS_H
#define WORKTREE_FOLDERS_H

#include "base/strings.h"
#include "worktree/step.h"

/* A mode is a whole st_mode, or 0 where there is no folder. */
struct folder {
    char *path;
    mode_t now;
    mode_t wanted;
};

/* Each comes after the folders above it. Paths are below `root`, and no link is followed. */
struct folders {
    struct folder *items;
    size_t count;
};

/* Adds the folders above the relative `path`. */
void folders_list_above(const char *path, struct strings *above);
/* Returns the mode of the folder at `path`, or 0. */
mode_t folders_mode(int root, const char *path);
void folders_add(struct folders *folders, const char *path, mode_t now, mode_t wanted);
/* Adds to `step` those that are to change. */
void folders_describe(const struct folders *folders, struct step *step);
/* Lets the owner write in each, until one of the next two is called. */
void folders_unlock(const struct folders *folders, int root);
/*
 * Makes each as it is wanted, and adds to `failures` those that cannot be. It removes only empty
 * ones, and never `in_use`, which may be NULL. Each `wanted` then says what came of it.
 */
void folders_apply(struct folders *folders, int root, const char *in_use, struct strings *failures);
/* Makes each as it was. */
void folders_restore(const struct folders *folders, int root);
void folders_release(struct folders *folders);

#endif
