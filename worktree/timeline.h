/*
 * The records in a checkpoint store: the turns that /undo can take back, and what /redo can put
 * back. Each holds a step, and to use either kind is to restore that step's `before`. Records are
 * borrowed from the store's index, and last once `snapshots_save` has followed.
 */
#ifndef WORKTREE_TIMELINE_H
#define WORKTREE_TIMELINE_H

#include "worktree/snapshots.h"
#include "worktree/step.h"

enum direction {
    DIRECTION_UNDO,
    DIRECTION_REDO,
};

/* Whose a record is. Everything is borrowed. */
struct author {
    /* The id of one running dgc. */
    const char *launch;
    const char *conversation;
    /* The record's own id. Where a record is added, NULL asks for a new one. */
    const char *id;
    const char *prompt;
};

/* Returns the list of records, oldest first. */
json_t *timeline_records(const struct snapshots *snapshots, enum direction direction);
/* Returns the record `id`, or NULL. */
json_t *timeline_find(const struct snapshots *snapshots, enum direction direction, const char *id);
/* Returns the launch's newest record, or else the newest of a dgc that has ended, or NULL. */
json_t *timeline_last(const struct snapshots *snapshots, enum direction direction,
                      const char *launch);
/* Returns the author's record, which it adds without a step if there is none. */
json_t *timeline_ensure(struct snapshots *snapshots, enum direction direction,
                        const struct author *author);
void timeline_remove(struct snapshots *snapshots, enum direction direction, const char *id);
/*
 * Keeps the stored versions in the step's `before`, if it has any, in a record that /redo uses only
 * when it is named. `*id` becomes the id of that record, borrowed, or NULL.
 */
bool timeline_set_aside(struct snapshots *snapshots, const struct author *author,
                        const struct step *step, const char **id, struct error *error);

/* Fills the zeroed `step`, which stays empty for a record that has none. */
bool timeline_load(const struct snapshots *snapshots, const json_t *record, struct step *step,
                   struct error *error);
bool timeline_store(struct snapshots *snapshots, json_t *record, const struct step *step,
                    struct error *error);
/* Adds a sentence that the user reads along with the record, unless it is there already. */
void timeline_remark(json_t *record, const char *format, ...) PRINTF_LIKE(2);

/* Marks the launch as running for as long as the descriptor stays open. Returns -1 on failure. */
int timeline_enter(const struct host *host, const char *launch);
/* Removes that mark, and closes `*lock`. */
void timeline_leave(const struct host *host, const char *launch, int *lock);
/* Returns the project's branch, or its commit if it is on none, or NULL. The caller frees it. */
char *timeline_branch(const struct host *host);
/* Returns whether the record has something to tell the user, even if it can take nothing back. */
bool timeline_has_notes(const json_t *record);

#endif
