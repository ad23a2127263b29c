/*
 * The checkpoint store of one project: snapshots of its files, and the turns that they belong to.
 * It holds its own copy of every file, and so needs neither git nor the project's `.git`.
 */
#ifndef WORKTREE_SNAPSHOTS_H
#define WORKTREE_SNAPSHOTS_H

#include "base/json.h"
#include "sandbox/host.h"
#include "worktree/objects.h"

/* An open store is locked against other processes. */
struct snapshots {
    /* The owner sets these two, which are borrowed. */
    const struct host *host;
    const struct strings *hidden;

    char *directory;
    char *objects_directory;
    int lock;
    struct objects objects;
    json_t *index;
};

bool snapshots_open(struct snapshots *snapshots, struct error *error);
/* Returns the list of turns, oldest first, borrowed to read or change. */
json_t *snapshots_turns(const struct snapshots *snapshots);
/* Returns the list of what was undone in the same way. It is never pruned. */
json_t *snapshots_undone(const struct snapshots *snapshots);
/* Saves any manifest as a snapshot. Returns its name, which the caller frees, or NULL. */
char *snapshots_put(const struct snapshots *snapshots, const struct manifest *manifest,
                    struct error *error);
/*
 * Records the project as it is. Returns the snapshot's name, borrowed, or NULL. `earlier` is as in
 * `struct scan`.
 */
const char *snapshots_take(struct snapshots *snapshots, const struct manifest *earlier,
                           struct manifest *manifest, struct error *error);
/*
 * Takes a snapshot for no turn if the store has none, so that the next one has to read only the
 * files that have changed by then.
 */
bool snapshots_prepare(struct snapshots *snapshots, struct error *error);
bool snapshots_load(const struct snapshots *snapshots, const char *name, struct manifest *manifest,
                    struct error *error);
/* Commits the objects and saves the list, and now and then removes what no turn needs. */
bool snapshots_save(struct snapshots *snapshots, struct error *error);
void snapshots_release(struct snapshots *snapshots);

#endif
