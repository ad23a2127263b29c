/*
 * One running supervisor under one plan. No backend is opened and no command starts except through
 * here, and so not without `plan_check`.
 */
#ifndef SANDBOX_BOUNDARY_BOUNDARY_H
#define SANDBOX_BOUNDARY_BOUNDARY_H

#include "sandbox/boundary/launcher.h"
#include "sandbox/boundary/limits.h"
#include "sandbox/protect/protection.h"

enum boundary_state {
    BOUNDARY_NEW,
    BOUNDARY_OPENING,
    BOUNDARY_OPEN,
    /* It runs nothing more, and its processes are ending. */
    BOUNDARY_CLOSING,
    /* Its processes are gone, and the project has had its last check. */
    BOUNDARY_CLOSED,
};

struct boundary {
    struct boundary *next;
    /* What the user allows it, which each check holds the plan to. The host is borrowed. */
    const struct host *host;
    struct policy policy;
    enum lane lane;
    /* The owner builds the plan, and may lend a conversation's name, before `boundary_open`. */
    struct plan plan;
    const char *conversation;
    /* The owner's variables, which each command gets on top of the plan's. */
    struct strings variables;

    enum boundary_state state;
    bool has_opened;
    bool has_run;
    /* Its plan no longer fits the host, so the next command needs a new boundary. */
    bool outdated;
    /* Why it is closing, unless dgc is simply done with it. */
    struct error error;
    /* What the user must hear, which the owner takes away. */
    struct strings notices;
    /* It is called when the state changed or there are notices, and must not free the boundary. */
    watch_callback *changed;
    void *data;

    const struct backend *backend;
    struct launcher launcher;
    struct protection protection;
    struct limits limits;
    /* For a backend with its own files, the host's directory for records of them. Else NULL. */
    char *records;
    int attempts;
    unsigned lacking;
    /* Why the attempt that is now ending must be made again. */
    struct error retry;
    /* The fingerprint of the controls that last passed the check. */
    char *checked_controls;
};

/* Borrows `loop` and `host`, and copies `policy`. */
struct boundary *boundary_new(struct loop *loop, const struct host *host,
                              const struct policy *policy, enum lane lane, watch_callback *changed,
                              void *data);
void boundary_open(struct boundary *boundary);
/*
 * Starts a command under the user's `policy`, unless its lane is LANE_OUTSIDE, with the borrowed
 * socket pair `ends` as its channel. The caller must send `request` on the first. Fails without an
 * error when the command needs another boundary.
 */
bool boundary_start_job(struct boundary *boundary, const struct policy *policy,
                        const struct job_spec *spec, const int ends[2], struct buffer *request,
                        struct error *error);
/* Checks the controls after a command has ended. `busy` says whether any process is left. */
void boundary_review(struct boundary *boundary, bool busy);

/* Begins to close it, unless that has begun. `cause` is copied, and may be NULL. */
void boundary_close(struct boundary *boundary, const char *cause);
/* Blocks until a closing boundary is closed. */
void boundary_wait(struct boundary *boundary);
/* Frees a closed boundary. */
void boundary_free(struct boundary *boundary);

#endif
