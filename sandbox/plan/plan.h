/*
 * What a confined command can read, write and see, as data. Backends translate a plan, and file
 * tools and tests read the same one. A path that no rule covers does not exist for a command.
 */
#ifndef SANDBOX_PLAN_PLAN_H
#define SANDBOX_PLAN_PLAN_H

#include "base/route.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"
#include "sandbox/roots.h"

/* The directories in a launch's storage, which are the sources of the PLAN_PRIVATE rules. */
#define STORAGE_HOME "home"
#define STORAGE_RUNTIME "runtime"
#define STORAGE_TMP "tmp"
#define STORAGE_VAR_TMP "var-tmp"
/* The store of private copies in dgc's state, and the only names in it that may be mounted. */
#define COPIES_STORE "git"
#define COPY_LIVE "live"
#define COPY_LINK_PREFIX "link-"
/* This one is read-only to commands, and holds their way to dgc's services. */
#define STORAGE_SERVICES "services"
/* The store of kept folders, and the overlay's folders in the storage and in the supplies. */
#define TOOLS_STORE "tools-1"
#define LAYER_CHANGES "%s/changes/%s"
#define LAYER_WORK "%s/work/%s"
#define LAYER_COVERS "%s/covers%s"

enum plan_access {
    PLAN_READ,
    PLAN_WRITE,
    /* A writable directory that is stored at `source`, in the place of the host's. */
    PLAN_PRIVATE,
    /* An empty read-only directory over something that a wider rule would show. */
    PLAN_HIDDEN,
    /* A symbolic link to `source`, repeated from the host. */
    PLAN_LINK,
    PLAN_DEVICES,
    PLAN_PROCESSES,
    /* A socket or a device of the host's, which commands may use. */
    PLAN_SOCKET,
    PLAN_DEVICE,
    /* The host's directory under a layer that takes every change, with `kept` between them if set.
     * Where that cannot be made, `source` is shown read-only, or else `kept` or an empty one. */
    PLAN_CACHE,
    /* A read-only file or directory that dgc writes at `source`. */
    PLAN_SUPPLIED,

    /* The rest make the controls, which are the exceptions below a control root, weakest first. */

    /* A writable directory that cannot be renamed, since a control lies below it. */
    PLAN_PINNED,
    /* A private copy at `source` stands in the host's place: a folder, or a link into one. */
    PLAN_COPIED,
    PLAN_PROTECTED,
    /* A path that can be neither read nor written. It is also used outside the project. */
    PLAN_MASKED,
    /* A path that must stay absent, or with a `source` stay that link. No mount can enforce that,
     * so a change is only detected. */
    PLAN_WATCHED,
};

struct plan_rule {
    enum plan_access access;
    /* The path is absolute and free of links. */
    char *path;
    char *source;
    /* Static text that says what the path is, in the user's words. */
    const char *reason;
    /* The links that the planner followed to arrive at the path. */
    struct strings links;
    char *kept;
};

/* There is one rule for each path, sorted so that a directory comes before what it holds. */
struct plan_rules {
    struct plan_rule *items;
    size_t count;
};

/* A file that dgc writes in the launch's storage before a boundary opens. */
struct plan_file {
    char *path;
    char *text;
    mode_t mode;
};

/* Where a backend can put the private directories. */
enum layout {
    /* They are mounted in the place of the host's home and /tmp. */
    LAYOUT_MOUNTED,
    /* They stay where they are stored, and variables name them. */
    LAYOUT_IN_PLACE,
    /* Variables name them, but the home stays the user's own, since nothing is hidden. */
    LAYOUT_OPEN,
    /* A guest has its own, and its own system and toolchains. */
    LAYOUT_GUEST,
};

/* A plan borrows its host and the static `guest_project`, and owns the rest. */
struct plan {
    const struct host *host;
    struct policy policy;
    /* The record as it was when the plan was made. The check reads its own. */
    struct roots roots;
    enum lane lane;
    /* These three come from the backend that the plan is for. */
    enum layout layout;
    const char *guest_project;
    bool shares_temporary;
    /* The backend mounts the controls once the boundary is up, and so can mount a link. */
    bool mounts_late;
    /* The plan has the kept cache, and the store of kept folders can be written. */
    bool keeps_tools;

    struct plan_rules paths;
    /* The controls apply after `paths`. They follow the project's state, and so can change. */
    struct plan_rules controls;
    /* The git directories outside the project that commands may write, under controls. */
    struct strings repositories;
    struct strings environment;
    /* The launch's private directory, and the one in it that holds the PLAN_SUPPLIED sources. */
    char *storage;
    char *supplies;
    struct plan_file *files;
    size_t file_count;
    /* Things asked for that the plan does not give, to tell the user. */
    struct strings warnings;

    /* What surveys remember, or NULL, and the function that frees it. */
    struct survey_memory *memory;
    void (*free_memory)(struct survey_memory *memory);
};

/* Returns the index of the first rule that does not sort before `path`. */
size_t plan_rules_position(const struct plan_rules *rules, const char *path);
/* These three return a borrowed rule or NULL: the one for `path` itself, the deepest that covers
 * it, and the deepest that covers its parent. */
const struct plan_rule *plan_rules_at(const struct plan_rules *rules, const char *path);
const struct plan_rule *plan_rules_over(const struct plan_rules *rules, const char *path);
const struct plan_rule *plan_rules_above(const struct plan_rules *rules, const char *path);
/* Returns the rule that decides what a command may do with the real `path`, borrowed, or NULL. */
const struct plan_rule *plan_verdict(const struct plan *plan, const char *path);
/* Returns the directory whose controls apply to the real `path`, borrowed, or NULL. That is the
 * project, or a writable mount in one of the plan's `repositories`. */
const char *plan_control_root(const struct plan *plan, const char *path);
/* Returns true when, controls aside, a command sees the host's own file at `path`. */
bool plan_shows(const struct plan *plan, const char *path);
/* Returns where the host stores a private `path`, or NULL for any other. The caller frees it. */
char *plan_stored_path(const struct plan *plan, const char *path);
/* Returns what commands call the host's absolute `path`. The caller frees it. */
char *plan_guest_path(const struct plan *plan, const char *path);
/* Makes a configured path absolute. The caller frees the result. */
char *plan_expand(const struct plan *plan, const char *path);

/* Returns true when a command of this launch, or of any earlier one, could write the real `path`.
 */
bool plan_commands_can_write(const struct plan *plan, const char *path);
/* Returns true when a confined command could have chosen where the route leads. */
bool plan_route_is_steerable(const struct plan *plan, const struct route *route);
/* Returns true when a command could have put a program at `path`, so that dgc must not run it. */
bool plan_is_replaceable(const struct plan *plan, const char *path);

#endif
