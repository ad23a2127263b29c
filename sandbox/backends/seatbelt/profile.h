/*
 * Translates a plan into a Seatbelt profile, which denies by default. Its last matching rule wins.
 */
#ifndef SANDBOX_BACKENDS_SEATBELT_PROFILE_H
#define SANDBOX_BACKENDS_SEATBELT_PROFILE_H

#include "base/buffer.h"
#include "sandbox/plan/plan.h"

/* A profile owns its members. Paths are passed as parameters, and never appear in the text. */
struct profile {
    struct buffer text;
    /* The parameters as NAME=path, for sandbox-exec's -D. */
    struct strings parameters;
};

/* `profile` starts zeroed. */
void profile_build(struct profile *profile, const struct plan *plan, const char *supervisor);
void profile_release(struct profile *profile);

#endif
