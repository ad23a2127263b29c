/*
 * Names the obeyed files that change while commands run. It prevents nothing, since a checkout must
 * be able to change them. It watches those at the project's top and in each folder on the way to
 * where dgc started, so that a command's cost does not grow with the repository.
 */
#ifndef SANDBOX_PROTECT_OBEYED_WATCH_H
#define SANDBOX_PROTECT_OBEYED_WATCH_H

#include "base/loop.h"
#include "sandbox/plan/plan.h"

/* A zeroed watch is stopped, and is safe to release. */
struct obeyed_watch {
    struct plan *plan;
    struct strings *notices;
    struct loop *loop;
    watch_callback *changed;
    void *data;
    struct watch timer;
    bool running;

    struct watched_folder *folders;
    size_t folder_count;
    /* What the last look found, sorted by path. */
    struct sighting *sightings;
    size_t sighting_count;
    /* The files that were named since the last command started. */
    struct strings named;
};

/*
 * Call this before each command. Until the watch is stopped, it looks at intervals, and calls
 * `changed` when it has added to `notices`. Everything is borrowed.
 */
void obeyed_watch_start(struct obeyed_watch *watch, struct plan *plan, struct strings *notices,
                        struct loop *loop, watch_callback *changed, void *data);
/* Adds notices for what has changed since the last look, unless the watch is stopped. */
void obeyed_watch_check(struct obeyed_watch *watch);
/* What changes from now until the next start is the user's doing. */
void obeyed_watch_stop(struct obeyed_watch *watch);
void obeyed_watch_release(struct obeyed_watch *watch);

#endif
