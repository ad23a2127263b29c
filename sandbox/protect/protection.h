/*
 * Keeps one plan's controls true to the project while commands come and go, and takes back what no
 * backend can prevent. Each function adds to `notices` what the user must hear.
 */
#ifndef SANDBOX_PROTECT_PROTECTION_H
#define SANDBOX_PROTECT_PROTECTION_H

#include "sandbox/protect/anchors.h"
#include "sandbox/protect/backups.h"
#include "sandbox/protect/git_state.h"
#include "sandbox/protect/guard.h"
#include "sandbox/protect/obeyed_watch.h"

/* The owner sets the first three members, which are borrowed. */
struct protection {
    struct plan *plan;
    struct strings *notices;
    const struct policy *policy;

    struct guard guard;
    struct anchors anchors;
    struct backups backups;
    struct obeyed_watch obeyed;
    struct git_state git_state;
    /* Confined processes may be running, so what appears in a watched place may be theirs. */
    bool busy;
    int64_t busy_since_ms;
    int64_t polled_ms;
    /* The owner sets this when a command has ended, and the next sweep clears it. */
    bool has_result;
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
};

/*
 * Sets aside what appeared in a watched place while commands ran, puts back what has a backup, and
 * disarms the repositories that git would obey. It fails if the commands must end.
 */
bool protection_sweep(struct protection *protection, struct error *error);
/* Returns true when a path of sandbox_hide has appeared since the last survey. */
bool protection_lacks_mask(const struct protection *protection);
/* Tells the user of the controls that were `restored` while commands ran. */
void protection_warn_of_gap(struct protection *protection, const struct strings *restored);
/* Replaces the plan's controls with those that the project needs now, and renews their copies. */
bool protection_survey(struct protection *protection, struct error *error);
/* Keeps backups of the controls, for a backend that cannot make them read-only. */
bool protection_hold_backups(struct protection *protection, struct error *error);
/* Returns text that differs when the controls do. The caller frees it. */
char *protection_fingerprint(const struct protection *protection);

/* Makes the plan's private copies, and notes what its mounts cover. Call it before each launch. */
void protection_prepare(struct protection *protection);
/* A mount that hides a secret outside the project is lost when the host replaces the secret, and a
 * new secret has none. This returns true if either has happened since the launch. */
bool protection_covers_have_changed(const struct protection *protection);

/* Records that commands are running, and until they end calls `changed` when a control may have
 * changed. Call it again after a survey. */
void protection_begin(struct protection *protection, struct loop *loop, watch_callback *changed,
                      void *data);
/* Records that no command is left. Call it after a sweep. */
void protection_end(struct protection *protection);
/* Makes the last sweep and survey, and releases everything. No confined process may be left. */
void protection_close(struct protection *protection);

#endif
