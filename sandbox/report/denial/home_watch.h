/* Notices the first time that a command writes to the private home, other than to a cache. */
#ifndef SANDBOX_REPORT_DENIAL_HOME_WATCH_H
#define SANDBOX_REPORT_DENIAL_HOME_WATCH_H

#include <stdint.h>

#include "base/strings.h"
#include "base/watcher.h"

/* A zeroed watch watches nothing. */
struct home_watch {
    char *home;
    /* The paths that were in the home, and at the same index each one's change time. */
    struct strings paths;
    int64_t *times;
    bool has_told;
    /* The owner may lend a watcher. */
    struct watcher *watcher;
    struct read_set reads;
};

/* Records the home as it is now, so that dgc's own files are not taken for a command's. */
void home_watch_start(struct home_watch *watch, const char *home);
/*
 * Returns a file that a command wrote, relative to the home, or NULL. It returns one only once. The
 * caller frees it.
 */
char *home_watch_check(struct home_watch *watch);
void home_watch_release(struct home_watch *watch);

#endif
