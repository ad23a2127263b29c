/* What must be done before a repository that commands have made counts as the user's. */
#ifndef SANDBOX_PROTECT_ADOPTION_H
#define SANDBOX_PROTECT_ADOPTION_H

#include "sandbox/protect/inspection.h"

/*
 * What a survey protects is trusted from then on, so this disarms whatever the last survey found
 * and `inspection` does not trust, even if git would not enter it yet.
 */
void adoption_disarm(struct inspection *inspection);
/* Tells the user of the new repository at `git_dir`. */
void adoption_announce(struct plan *plan, const char *git_dir, const struct timespec *idle_since,
                       struct strings *notices);

#endif
