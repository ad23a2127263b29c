/*
 * Finds what the patterns of sandbox_hide match in a project, ignored folders included. It
 * remembers the folders, and lists again only those that have changed. With a watcher it touches no
 * other, and without one it takes an `lstat` for each.
 */
#ifndef SANDBOX_HIDDEN_FILES_H
#define SANDBOX_HIDDEN_FILES_H

#include <stdint.h>

#include "base/watcher.h"
#include "sandbox/hiding.h"

/* A zeroed one has not searched yet. */
struct hidden_files {
    struct hiding hiding;
    struct searched_folder *top;
    /* The absolute paths that match, and the folders that a command could enter and the search
     * cannot, which may hold a match. None lies below another. */
    struct strings paths;
    /* When the last search ended, and how long it took. */
    int64_t searched_ms;
    int64_t cost_ms;
};

/* Brings `paths` up to date, and returns true if they have changed. `entries` must be the same in
 * each call, and `watcher` may be NULL. */
bool hidden_files_renew(struct hidden_files *files, const struct host *host,
                        const struct strings *entries, struct watcher *watcher);
/* Adds to `paths` the `entries`, and the present matches of those that are patterns. */
void hidden_files_expand(const struct host *host, const struct strings *entries,
                         struct strings *paths);
void hidden_files_release(struct hidden_files *files);

#endif
