/*
 * What a confined command can read, write and see, as data. Backends translate a plan, and file
 * tools and tests read the same one. A path that no rule covers does not exist for a command.
 */
#ifndef SANDBOX_PLAN_PLAN_H
#define SANDBOX_PLAN_PLAN_H

#include "base/route.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"

/* The directories in a launch's storage, which are the sources of the PLAN_PRIVATE rules. */
#define STORAGE_HOME "home"
#define STORAGE_RUNTIME "runtime"
#define STORAGE_TMP "tmp"
#define STORAGE_VAR_TMP "var-tmp"

enum plan_access {
    PLAN_READ,
    PLAN_WRITE,
    /* Writable, and not the host's. Stored in the directory `source`. */
    PLAN_PRIVATE,
    /* An empty read-only directory over something that a wider rule would show. */
    PLAN_HIDDEN,
    /* A symbolic link to `source`, repeated from the host. */
    PLAN_LINK,
    PLAN_DEVICES,
    PLAN_PROCESSES,
    /* One of the host's, which commands may use. */
    PLAN_SOCKET,
    PLAN_DEVICE,
    /*
     * The host's, under a layer that takes every change and ends with the boundary. Where that
     * cannot be made, `source` is shown read-only, or without one an empty directory.
     */
    PLAN_CACHE,
    /* Read-only, and written by dgc at `source`. */
    PLAN_SUPPLIED,

    /* The rest make the controls, which are the exceptions inside the project. Weakest first. */

    /* A writable directory that cannot be renamed, since a control lies below it. */
    PLAN_PINNED,
    PLAN_PROTECTED,
    /* Neither readable nor writable. Also used outside the project. */
    PLAN_MASKED,
    /* Must stay absent, or with a `source` stay that link. Detected, not prevented. */
    PLAN_WATCHED,
};

struct plan_rule {
    enum plan_access access;
    /* Absolute and free of links. */
    char *path;
    char *source;
    /* Static; what the path is, in the user's words. */
    const char *reason;
};

/* Sorted by path, so a directory comes before what it holds. One rule for each path. */
struct plan_rules {
    struct plan_rule *items;
    size_t count;
};

/* One that dgc writes in the launch's storage before a boundary opens. */
struct plan_file {
    char *path;
    char *text;
    mode_t mode;
};

/* Where a backend can put the private directories. */
enum layout {
    /* In the place of the host's home and /tmp. */
    LAYOUT_MOUNTED,
    /* Only where they are stored, for variables to name. */
    LAYOUT_IN_PLACE,
    /* The same, but the home stays the user's own. */
    LAYOUT_OPEN,
    /* Nowhere: a guest has its own, and its own system and toolchains. See guest.h. */
    LAYOUT_GUEST,
};

struct plan { /* Borrowed. */
    const struct host *host;
    enum layout layout;
    struct policy policy;
    struct plan_rules paths;
    /* Applied after `paths`. They follow the state of the repository, so they are surveyed anew. */
    struct plan_rules controls;
    struct strings environment;
    /* The directory for the sources of its PLAN_SUPPLIED rules. */
    char *supplies;
    struct plan_file *files;
    size_t file_count;
    /* Things asked for that the plan does not give, to tell the user. */
    struct strings warnings;
    /* The first verdict on a path stands, so that `git add` cannot lift a protection. */
    struct strings tracked;
    struct strings untracked;
    /* The next survey looks at the index again, to warn where a verdict would now differ. */
    bool rereads_index;
    /* Every repository that a survey has found in the project, in the order found. */
    struct strings repositories;
};

/* Copies the text. Replaces an earlier rule for the same path. */
void plan_rules_set(struct plan_rules *rules, enum plan_access access, const char *path,
                    const char *source, const char *reason);
void plan_rules_remove(struct plan_rules *rules, size_t index);
void plan_rules_release(struct plan_rules *rules);

/* The queries return borrowed rules, or NULL. */

const struct plan_rule *plan_rules_at(const struct plan_rules *rules, const char *path);
/* The deepest rule that covers `path`. */
const struct plan_rule *plan_rules_over(const struct plan_rules *rules, const char *path);
/* The deepest rule that covers the directory holding `path`. */
const struct plan_rule *plan_rules_above(const struct plan_rules *rules, const char *path);
/* The rule that decides what a command may do with the real path `path`. */
const struct plan_rule *plan_verdict(const struct plan *plan, const char *path);
/* True when a command sees the host's own file at `path`. */
bool plan_shows(const struct plan *plan, const char *path);
/* The host's path for a private `path`, or NULL when it is not stored. The caller frees it. */
char *plan_stored_path(const struct plan *plan, const char *path);

/* Adds the route's end, and the links that lead to it. */
void plan_add_route(struct plan *plan, enum plan_access access, const struct route *route,
                    const char *reason);
void plan_add_links(struct plan *plan, const struct route *route, const char *reason);
/* Copies the text. `path` is the host's. */
void plan_add_file(struct plan *plan, const char *path, const char *text, mode_t mode);
/* Puts a read-only file with `text` in the place of the real `path`. Needs LAYOUT_MOUNTED. */
void plan_supply_file(struct plan *plan, const char *path, const char *text, const char *reason);
/* Adds a directory for files that dgc writes. Returns the rule, borrowed until the next is set. */
const struct plan_rule *plan_supply_directory(struct plan *plan, const char *name,
                                              const char *reason);
/* The real path of the home as commands have it. Borrowed until HOME is set again. */
const char *plan_home(const struct plan *plan);
/* True when commands can reach any host, directly or through dgc. */
bool plan_is_online(const struct plan *plan);
/* True under read-only too, since an earlier launch may have allowed it. */
bool plan_commands_can_write(const struct plan *plan, const char *path);
/* True when a confined command could have chosen where the route leads. */
bool plan_route_is_steerable(const struct plan *plan, const struct route *route);
/* For a program that dgc would start unconfined: true when a command could have put it there. */
bool plan_is_replaceable(const struct plan *plan, const char *path);
/* A configured path made absolute. The caller frees it. */
char *plan_expand(const struct plan *plan, const char *path);

void plan_release(struct plan *plan);

#endif
