/* Notices the first time that a command writes to the private home, other than to a cache. */
#ifndef SANDBOX_REPORT_DENIAL_HOME_WATCH_H
#define SANDBOX_REPORT_DENIAL_HOME_WATCH_H

#include <stdint.h>

#include "base/strings.h"

/* Zeroed, it watches nothing. */
struct home_watch {
    char *home;
    /* What was there, and each one's time. */
    struct strings paths;
    int64_t *times;
    bool has_told;
};

/* Takes the home as it is now for dgc's own work. */
void home_watch_start(struct home_watch *watch, const char *home);
/* Gives, once, a path that a command wrote, from the home; else NULL. The caller frees it. */
char *home_watch_check(struct home_watch *watch);
void home_watch_release(struct home_watch *watch);

#endif
