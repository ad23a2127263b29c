/*
 * Records what a turn changes in the project. A span is a time in which one of its tools or hooks
 * runs, and the turn's step is the sum of its spans. Everything here blocks, and takes an open
 * store.
 */
#ifndef WORKTREE_CHECKPOINT_H
#define WORKTREE_CHECKPOINT_H

#include "worktree/timeline.h"

/* What may change in a span. A zeroed one covers nothing. */
struct coverage {
    /* Every file that is not ignored. */
    bool whole;
    /* These files, relative to the project, even if they are ignored. */
    struct strings paths;
};

/* Ends the turn's open span, if it has one, and opens another unless that would cover nothing. */
bool checkpoint_switch(struct snapshots *snapshots, const struct author *turn,
                       const struct coverage *coverage, struct error *error);
bool checkpoint_is_open(const struct snapshots *snapshots, const struct author *turn);
/*
 * Ends the turn, and forgets it if it changed nothing. With `had_jobs`, the record names the files
 * that changed between its spans.
 */
bool checkpoint_end(struct snapshots *snapshots, const struct author *turn, bool had_jobs,
                    struct error *error);
/* Notes that some or all of the turn was not recorded. The caller saves the store. */
void checkpoint_note_gap(struct snapshots *snapshots, const struct author *turn, const char *cause);
/*
 * Ends a span that a crash left open, and marks its turn "unfinished", since later edits are then
 * part of it. The caller saves the store.
 */
bool checkpoint_recover(struct snapshots *snapshots, json_t *record, struct error *error);
void coverage_release(struct coverage *coverage);

#endif
