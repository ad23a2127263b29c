/*
 * Keeps one plan's controls true to the project while commands come and go, and takes back what no
 * backend can prevent. Each function adds to `notices` what the user must hear.
 */
#ifndef SANDBOX_PROTECT_PROTECTION_H
#define SANDBOX_PROTECT_PROTECTION_H

#include "sandbox/protect/anchors.h"
#include "sandbox/protect/backups.h"
#include "sandbox/protect/git_inspection.h"
#include "sandbox/protect/guard.h"
#include "sandbox/protect/obeyed_watch.h"

/* The owner sets the first three members, which are borrowed. */
struct protection {
    struct plan *plan;
    struct strings *notices;
    const struct policy *policy;

    /* The owner sets this to the boundary's first process. */
    pid_t process;

    struct guard guard;
    struct anchors anchors;
    struct backups backups;
    struct obeyed_watch obeyed;
    struct git_inspection git;
    /* Confined processes may be running, so what appears in a watched place may be theirs. */
    bool busy;
    int64_t busy_since_ms;
    int64_t polled_ms;
    /* When the last sweep began. A command's length ends there, however long the sweep takes. */
    int64_t swept_ms;
    /* The owner sets this when a command has ended, and the next sweep clears it. */
    bool has_result;
    /* The owner sets this when the last process has gone, and so `protection_end` comes next. */
    bool has_no_process;
    /* Commands have run since the last survey, and the last of them ended at `idle_since`. */
    bool unsurveyed;
    struct timespec idle_since;
    /* When the commands that are running began, by the clock that stamps files. */
    struct timespec busy_since;
    size_t files_set_aside;
    /* The faults of private copies that the user has heard of. */
    struct strings faults;
    /* What `protection_prepare` found. */
    char *covers;
    char *hidden_files;
    /* Until then, the launch's survey is newer than every job that waits, and serves the first. */
    int64_t fresh_until_ms;
    /* The last fingerprint, and the count of surveys when it was taken. */
    char *fingerprint;
    size_t fingerprinted_survey;
    /* This borrows all that it has from the plan. */
    struct plan without_controls;
};

/*
 * Sets aside what appeared in a watched place while commands ran, puts back what has a backup, and
 * disarms the repositories that git would obey. It fails if the commands must end.
 */
bool protection_sweep(struct protection *protection, struct error *error);
/* Returns true when the survey lacks a path of sandbox_hide, a changed config or a new copy. */
bool protection_needs_survey(struct protection *protection);
/* Tells the user of the controls that were `restored` while commands ran. */
void protection_warn_of_gap(struct protection *protection, const struct strings *restored);
/* Replaces the plan's controls with those that the project needs now, and renews their copies. */
bool protection_survey(struct protection *protection, struct error *error);
/* Does the same as far as anything has changed. */
bool protection_refresh(struct protection *protection, struct error *error);
/* Returns false if the user has listed paths to hide or protect, and the plan fails the check. */
bool protection_keeps_listed_paths(struct protection *protection);
/*
 * Returns the plan, borrowed, without its controls if none can have lost its mount since the last
 * call. The caller must have the backend verify it, or else close the boundary.
 */
const struct plan *protection_plan_to_verify(struct protection *protection);
/* The owner calls these two when a job is asked for, and when the user's settings have changed. */
void protection_note_job(struct protection *protection);
void protection_note_policy(struct protection *protection);
/* Keeps backups of the controls, for a backend that cannot make them read-only. */
bool protection_hold_backups(struct protection *protection, struct error *error);
/* Returns text that differs when the controls do. The caller frees it. */
char *protection_fingerprint(struct protection *protection);

/* Makes the plan's mount points, and notes what its mounts cover. Call it before each launch. */
void protection_prepare(struct protection *protection);
/*
 * Makes the plan's private copies, which only the backend's `verify` needs, and so can be made
 * while the backend starts. It returns false if one cannot be had, which has changed the controls.
 */
bool protection_make_copies(struct protection *protection);
/* A mount that hides a secret outside the project is lost when the host replaces the secret, and a
 * new secret has none. This returns true if either has happened since the launch. */
bool protection_covers_have_changed(const struct protection *protection);

/* Records that commands are running, and until they end calls `changed` when a control may have
 * changed. Call it again after a survey. */
void protection_begin(struct protection *protection, struct loop *loop, watch_callback *changed,
                      void *data);
/* Records that no command is left. Call it after a sweep. */
void protection_end(struct protection *protection);
/* Makes the survey that short commands have put off, unless commands are running. A caller that
 * must wait for the boundary to close can do this meanwhile. */
void protection_catch_up(struct protection *protection);
/* Makes the last sweep and survey, and releases everything. No confined process may be left. */
void protection_close(struct protection *protection);

#endif
