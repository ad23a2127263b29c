/* A plan as a Seatbelt profile, which denies by default. The last rule that matches wins. */
#ifndef SANDBOX_BACKENDS_SEATBELT_PROFILE_H
#define SANDBOX_BACKENDS_SEATBELT_PROFILE_H

#include "base/buffer.h"
#include "sandbox/plan/plan.h"

/* Owns everything. No path is ever part of the text. */
struct profile {
    struct buffer text;
    /* NAME=path, for sandbox-exec's -D. */
    struct strings parameters;
};

/* `profile` starts zeroed. */
void profile_build(struct profile *profile, const struct plan *plan, const char *supervisor);
void profile_release(struct profile *profile);

#endif
