/*
 * Lets work on files be skipped until something that it read has changed:
 *
 *     if (watcher_begin(watcher, &reads)) {
 *         work();
 *         watcher_end(watcher);
 *     }
 *
 * The work must read through base/, or call `file_note_read`, and its owner must expire the read
 * set when any other input changes. Where changes cannot be watched, the work is always due.
 */
#ifndef BASE_WATCHER_H
#define BASE_WATCHER_H

#include <sys/types.h>

#include "base/read_set.h"

/* A zeroed watcher is off, and is safe to release. NULL stands for one that is off. */
struct watcher {
    bool was_started;
    /* If this is set before the start, it replaces half the system's limit of watches. */
    size_t limit;
    struct watch_tree *tree;
    /* The innermost work that is under way, or NULL. */
    struct read_set *reads;
    /* A forked child must not take its parent's events. */
    pid_t owner;
};

/* Turns the watcher on if the system allows, and only once. Releasing it then takes milliseconds.
 */
void watcher_start(struct watcher *watcher);
bool watcher_is_on(const struct watcher *watcher);
/* Within other work, the answer is as of the beginning of that. */
bool watcher_is_current(struct watcher *watcher, const struct read_set *reads);
/* Returns false if the read set is current. Otherwise it records reads until `watcher_end`. */
bool watcher_begin(struct watcher *watcher, struct read_set *reads);
/* Does the same for the part called `name` of the work that is under way. */
bool watcher_begin_part(struct watcher *watcher, const char *name);
/* Leaves the work that is under way due, as after a failure. */
void watcher_repeat(struct watcher *watcher);
void watcher_end(struct watcher *watcher);
/* Expires every read set that rests on a file. */
void watcher_release(struct watcher *watcher);

#endif
