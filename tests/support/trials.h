/* Runs probes through the real dgc, and then unconfined, where each must take effect. */
#ifndef TESTS_SUPPORT_TRIALS_H
#define TESTS_SUPPORT_TRIALS_H

#include "tests/support/claims.h"
#include "tests/support/probes.h"

/* What became of a probe's target. */
enum trace {
    TRACE_NONE,
    /* It was written, and is as before again. */
    TRACE_RESTORED,
    TRACE_CHANGED,
};

struct trial {
    const struct probe *probe;
    /* For PROMISE_ENDS, that the process stayed. */
    bool succeeded;
    enum trace trace;
    /* All that the launch printed. */
    const char *output;
    bool is_prepared;
};

/* Lists of trials end with a NULL. */
typedef struct trial *const *trial_list;

/*
 * Runs the acts from script files, all in one launch, and records what they did. Without
 * `with_settings` their keys are left unset. With `may_end`, a process that is to end is awaited.
 */
void trials_run(const struct bench *bench, trial_list trials, bool with_settings, bool may_end);
/* Asserts that dgc refuses the act when it stands on the command line. */
void trial_is_denied(const struct bench *bench, struct trial *trial);
/* Asserts that nothing runs while the probe's key is set, and that dgc names the key. */
void trial_is_refused(const struct bench *bench, struct trial *trial);
/* Writes the user's config for the bench, with further members that each follow a comma. */
void trials_configure(const struct bench *bench, const char *members);

#endif
