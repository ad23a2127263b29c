/* A resolved path, and the zone that it lies in, by which permissions treat it. */
#ifndef AGENT_PERMISSIONS_PLACE_H
#define AGENT_PERMISSIONS_PLACE_H

#include "sandbox/grant.h"
#include "sandbox/plan/plan.h"

enum zone {
    ZONE_PROJECT,
    /* The path is in one of the sandbox's own temporary directories. */
    ZONE_PRIVATE,
    /* The path is in the project and can make git or dgc run code, or it is in sandbox_protect. */
    ZONE_PROTECTED,
    ZONE_OUTSIDE,
    /* The path is in sandbox_hide. */
    ZONE_HIDDEN,
    /* A sub-agent has these two outside its worktree: the first in subagent_link_paths, and the
     * second anywhere else. */
    ZONE_SHARED,
    ZONE_FORBIDDEN,
};

/* A resolved path, which owns its text. */
struct place {
    /* The absolute path, with its links as they were named. */
    char *named;
    /* Where the path really leads. */
    char *path;
    /* The workspace's own name for the file. */
    char *stored;
    enum zone zone;
    bool exists;
    bool is_directory;
    /* It lies in a folder of hooks among the sources, where only an edit needs a question. */
    bool is_hook;
    /* An advisory backend would deny a command that wrote it, so the file tools must not either. */
    bool backend_denies_write;
    /* For an edit: how it could make a program outside the sandbox run something, or NULL. */
    char *danger;
    /* That program is one of those in `obeyed_by`, rather than git. */
    bool is_obeyed;
    enum grant_kind grant;
};

void place_release(struct place *place);

/* Returns the zone of a real, absolute path on the host. */
enum zone zone_of(const struct plan *plan, const char *path);
/* Returns what the user has granted at a real, absolute path on the host. */
enum grant_kind grant_of(const struct plan *plan, const char *path);
/* Returns the zone of a file that a merge would put at the absolute `path` in the project. No link
 * there is followed. */
enum zone zone_of_change(const struct plan *plan, const char *path);
/* Returns whether the real `path` lies in a folder of hooks that has a copy, outside of .git. */
bool zone_is_copied_hook(const struct plan *plan, const char *path);
/* True when `path` lies in one of the sandbox's own temporary directories. */
bool zone_is_private(const struct plan *plan, const char *path);

#endif
