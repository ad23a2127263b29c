/* One running supervisor under one plan, from its launch to its end. Internal to the sandbox. */
#ifndef SANDBOX_BOUNDARY_BOUNDARY_H
#define SANDBOX_BOUNDARY_BOUNDARY_H

#include "sandbox/backends/backend.h"
#include "sandbox/boundary/limits.h"
#include "sandbox/planning/planner.h"
#include "sandbox/protect/copies.h"
#include "sandbox/protect/guard.h"

enum boundary_state {
    BOUNDARY_OPENING,
    BOUNDARY_OPEN,
    /* It never opened. */
    BOUNDARY_FAILED,
    /* It can no longer be relied on, and must be closed. */
    BOUNDARY_BROKEN,
};

struct boundary {
    struct boundary *next;
    enum lane lane;
    enum boundary_state state;
    /* Why it failed or broke. */
    struct error error;
    struct plan plan;
    /* For the user; the owner takes them away. */
    struct strings notices;
    /* Called when the state changed or there are notices. It must not free the boundary. */
    watch_callback *changed;
    void *data;

    struct loop *loop;
    const struct backend *backend;
    unsigned lacking;
    int attempts;
    pid_t pid;
    int control;
    int log;
    struct inside inside;
    /* What a driver said of itself; or NULL. */
    char *details;
    /* Borrowed, and set by the owner; may be NULL. */
    const char *conversation;
    /* For a guest with a copy of the project: where dgc keeps what it knows of that. Else NULL. */
    char *mirror;
    struct watch answer;
    struct watch deadline;
    /* On top of the plan's, for each command. */
    struct strings variables;
    struct guard guard;
    struct copies copies;
    struct limits limits;
    /* Where the copies are shared. The owner sets it, and it is borrowed. */
    const char *storage;
    /* The controls that it was opened with, and whether the project now needs others. */
    char *launched_controls;
    bool outdated;
    /* Confined processes may be running, so what appears in a watched place may be theirs. */
    bool busy;
    int64_t busy_since_ms;
    bool has_run;
    /* Commands have run since the last survey. */
    bool unsurveyed;
    size_t files_set_aside;
};

/* The owner then builds `plan` and calls `boundary_open`. */
struct boundary *boundary_new(struct loop *loop, enum lane lane, watch_callback *changed,
                              void *data);
void boundary_open(struct boundary *boundary);
/* Marks it failed or broken, with a copy of `cause` unless it has one. */
void boundary_fail(struct boundary *boundary, const char *cause);

/* These four start a command, in this order. False means that the boundary can no longer run it. */
bool boundary_is_alive(struct boundary *boundary);
/* Borrows the command's three descriptors and its channel, on which a reaper then waits. */
bool boundary_spawn(struct boundary *boundary, const int fds[4]);
/* Brings the controls up to date. It must succeed before the reaper gets its request. */
bool boundary_prepare(struct boundary *boundary);
void boundary_mark_busy(struct boundary *boundary);
/* A TCP socket in the boundary's own network, which the caller closes; or -1. */
int boundary_socket(struct boundary *boundary, int family);
/* Checks the watched places after a command ended. `busy` says whether any process is left. */
void boundary_review(struct boundary *boundary, bool busy);

/* Returns when all its processes are gone and the last check is made. `notices` may have grown. */
void boundary_close(struct boundary *boundary);
void boundary_free(struct boundary *boundary);

#endif
