/*
 * Sums up what a turn changed. Its files are known when it ends. Its lines take a diff, so they are
 * counted afterwards, while the user goes on.
 */
#ifndef AGENT_CHECKPOINTS_TALLY_H
#define AGENT_CHECKPOINTS_TALLY_H

#include "agent/context/context.h"
#include "base/worker.h"
#include "worktree/timeline.h"

/* A zeroed tally is idle. */
struct tally {
    /* Lines are counted only for a view that shows them. */
    bool is_wanted;
    const struct context *context;
    /* The turn whose lines are being counted. */
    char *id;
    struct turn_changes changes;
    struct worker worker;
};

/* Runs in a worker, once the turn `id` has ended. Returns what `tally_start` takes. */
json_t *tally_files(const struct snapshots *snapshots, const char *id);
/*
 * Returns what `files` says. If it names any file, EVENT_LINES_COUNTED follows, in place of that of
 * an earlier turn. Copies `id`.
 */
struct turn_changes tally_start(struct tally *tally, const struct context *context, const char *id,
                                const json_t *files);
void tally_release(struct tally *tally);

#endif
