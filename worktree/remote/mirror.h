/*
 * The project in a pod. A directory on the host holds what the two sides last agreed on, so that
 * each side's changes are known, and can be merged three-way. All of it blocks.
 *
 *     base/     a copy of those files
 *     agreed    their state in the pod then; the pod has no project until this exists
 *     host      their state on the host then, which spares reading them again
 *     pending   the paths of a push that is under way, or that failed
 *     written   ignored or not, the paths that file tools wrote
 */
#ifndef WORKTREE_REMOTE_MIRROR_H
#define WORKTREE_REMOTE_MIRROR_H

#include "sandbox/policy.h"
#include "worktree/changes.h"
#include "worktree/remote/inventory.h"

enum {
    MIRROR_TIMEOUT_S = 1800
};

/* `host` and `policy` are borrowed. Zeroed, it is closed. */
struct mirror {
    const struct host *host;
    const struct policy *policy;
    struct pod pod;
    char *directory;
    char *base;
    bool is_filled;
    struct manifest agreed;
    struct manifest wanted;
    /* What a failed push left half done is no work of the pod's. Such a pod takes no other push. */
    struct manifest pending;
    /* The pod as a pull found it. */
    struct manifest pulled;
};

/* `details` is what the driver said. */
bool mirror_open(struct mirror *mirror, const struct host *host, const struct policy *policy,
                 const char *details, const char *directory, struct error *error);
/* Reads the lists of files, which an inventory, a push and a pull need. */
bool mirror_load(struct mirror *mirror, struct error *error);
/* Borrows from the mirror. */
struct inventory mirror_inventory(const struct mirror *mirror);
void mirror_note_written(const struct mirror *mirror, const char *path);

/* Sends the host's changes, except to files that have changed in the pod too. */
bool mirror_push(struct mirror *mirror, struct error *error);
/* For a pod that a crash left: takes the host's files as the base, and sends nothing. */
bool mirror_adopt(struct mirror *mirror, struct error *error);
/* Gives the pod a repository with the project's last commit and index, unless it has those. */
bool mirror_push_git(const struct mirror *mirror, struct error *error);

/* Gives the pod's changes. They are given again until they are accepted. */
bool mirror_pull(struct mirror *mirror, struct changes *changes, struct error *error);
/* Once they are safe elsewhere. What the host does not take, the next push takes back. */
bool mirror_accept(struct mirror *mirror, const struct changes *changes, struct error *error);
void mirror_release(struct mirror *mirror);

/* For the mirror's own files. The caller frees these; the second is made anew, and may be NULL. */
char *mirror_file(const struct mirror *mirror, const char *name);
char *mirror_staging(const struct mirror *mirror, struct error *error);
/* A script for sh in the workspace, with `arguments` however many they are. */
bool mirror_run(const struct mirror *mirror, const char *script, const struct strings *arguments,
                struct error *error);
/* Takes `agreed` in place of the last, and saves it. */
bool mirror_agree(struct mirror *mirror, struct manifest *agreed, struct error *error);

#endif
