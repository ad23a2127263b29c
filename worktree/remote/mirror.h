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

/* A mirror borrows `host` and `policy`. A zeroed one is closed. */
struct mirror {
    const struct host *host;
    const struct policy *policy;
    struct pod pod;
    char *directory;
    char *base;
    bool is_filled;
    struct manifest agreed;
    struct manifest wanted;
    /* The paths that a failed push left half done. A pull skips them, and no other push follows. */
    struct manifest pending;
    /* The pod as a pull found it. */
    struct manifest pulled;
};

/* Opens the mirror in `directory`. `details` is the driver's description of the pod. */
bool mirror_open(struct mirror *mirror, const struct host *host, const struct policy *policy,
                 const char *details, const char *directory, struct error *error);
/* Reads the lists of files, which an inventory, a push and a pull need. */
bool mirror_load(struct mirror *mirror, struct error *error);
/* Under read-only a pull gives nothing, and a push overwrites what the pod has changed. */
bool mirror_is_one_way(const struct mirror *mirror);
/* Returns an inventory of the pod's workspace, which borrows from the mirror. */
struct inventory mirror_inventory(const struct mirror *mirror);
void mirror_note_written(const struct mirror *mirror, const char *path);

/* Sends the host's changes, except to files that have changed in the pod too. */
bool mirror_push(struct mirror *mirror, struct error *error);
/* Takes the host's files as the base and sends nothing, for a pod that a crash left behind. */
bool mirror_adopt(struct mirror *mirror, struct error *error);
/* Gives the pod a repository with the project's last commit and index, unless it has those. */
bool mirror_push_git(const struct mirror *mirror, struct error *error);

/* Gives the pod's changes. They are given again until they are accepted. */
bool mirror_pull(struct mirror *mirror, struct changes *changes, struct error *error);
/*
 * Makes pulled changes part of the base, once they are safe elsewhere. The next push reverts in the
 * pod whatever the host did not take.
 */
bool mirror_accept(struct mirror *mirror, const struct changes *changes, struct error *error);
void mirror_release(struct mirror *mirror);

/* Returns the path of one of the mirror's own files. The caller frees it. */
char *mirror_file(const struct mirror *mirror, const char *name);
/* Returns the path of a new, empty staging directory, or NULL. The caller frees it. */
char *mirror_staging(const struct mirror *mirror, struct error *error);
/* Runs a script with sh in the workspace, through xargs, so that `arguments` may be many. */
bool mirror_run(const struct mirror *mirror, const char *script, const struct strings *arguments,
                struct error *error);
/* Takes ownership of `agreed` in place of the last such list, and saves it. */
bool mirror_agree(struct mirror *mirror, struct manifest *agreed, struct error *error);

#endif
