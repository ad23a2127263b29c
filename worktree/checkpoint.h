/* What each turn changed in the project, and taking it back. Everything here blocks. */
#ifndef WORKTREE_CHECKPOINT_H
#define WORKTREE_CHECKPOINT_H

#include "worktree/changes.h"
#include "worktree/snapshots.h"

/* All of these take an open store. */

/* Records the project before the turn `id` changes it. */
bool checkpoint_begin(struct snapshots *snapshots, const char *id, const char *conversation,
                      const char *prompt, struct error *error);
/* Records the project after that turn. A turn that changed nothing is forgotten. */
bool checkpoint_end(struct snapshots *snapshots, const char *id, struct error *error);

/* The last turn that changed something. It owns all its members. */
struct checkpoint {
    char *id;
    char *conversation;
    char *prompt;
    /* dgc ended during the turn, so its changes cannot be told from later ones. */
    bool unfinished;
    struct changes changes;
    /* Paths that changed too, but were ignored, too large or unreadable, and so not recorded. */
    struct strings unrecorded;
    /* Files that the turn may have moved from an unrecorded place, so that no other copy exists. */
    struct manifest irreplaceable;
    /* The bulk folders (bulk.h) that the turn made, and those of them that may hold an only copy.
     */
    struct strings bulk;
    struct strings doubtful_bulk;
};

/* Loads the last turn that changed something into the zeroed `checkpoint`. */
bool checkpoint_load_last(struct snapshots *snapshots, struct checkpoint *checkpoint,
                          struct error *error);
/*
 * Moves into `undoing` what would take the turn back. Paths that were edited after it, or are
 * irreplaceable, are added to `edited`, and are part of `undoing` only with `overwrite`.
 */
bool checkpoint_reverse(struct checkpoint *checkpoint, const struct host *host, bool overwrite,
                        struct changes *undoing, struct strings *edited, struct error *error);
/*
 * Removes the bulk folders, but the doubtful ones only with `overwrite`. Appends to `done` a line
 * for each that went or could not go.
 */
void checkpoint_remove_bulk(const struct snapshots *snapshots, const struct checkpoint *checkpoint,
                            bool overwrite, struct buffer *done);
bool checkpoint_forget(struct snapshots *snapshots, const char *id, struct error *error);
void checkpoint_release(struct checkpoint *checkpoint);

#endif
