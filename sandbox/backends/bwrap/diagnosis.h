/* Why bubblewrap does not start on a machine, and what to do about it. */
#ifndef SANDBOX_BACKENDS_BWRAP_DIAGNOSIS_H
#define SANDBOX_BACKENDS_BWRAP_DIAGNOSIS_H

#include <sys/types.h>

#include "base/error.h"

/* These options are newer than bubblewrap 0.6, and are the bits of `lacking` in `struct launch`. */
enum bwrap_option {
    BWRAP_DISABLE_USERNS = 1 << 0,
    BWRAP_BIND_FD = 1 << 1,
    BWRAP_OVERLAY = 1 << 2,
    BWRAP_OVERLAY_ON_DISK = 1 << 3,
};

/*
 * Sets `error` to the likely cause of a failed launch, and its fix. `log` is what bubblewrap
 * printed. The machine's files are read below `root`, normally "/".
 */
void diagnose_launch(const char *root, uid_t user, const char *log, struct error *error);
/* Does so for this machine and user, and is the backend's `explain`. */
void diagnose_launch_here(const char *log, struct error *error);
/* Sets `error` to the advice for a machine that has no bubblewrap. */
void diagnose_missing(const char *root, struct error *error);
/* Adds the options that `log` shows to be missing. Returns true if another attempt may work. */
bool diagnose_lacking(const char *log, unsigned *lacking);

#endif
