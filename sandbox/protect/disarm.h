/* Makes a repository that commands could write harmless to the user's git. */
#ifndef SANDBOX_PROTECT_DISARM_H
#define SANDBOX_PROTECT_DISARM_H

#include "sandbox/protect/inspection.h"

/*
 * Sets aside the live hooks of the real `git_dir`, and each setting that is not on the allowlist.
 * `tree` is its working tree, or NULL if that is unknown.
 */
void disarm_git_dir(struct inspection *inspection, const char *git_dir, const char *tree);
/*
 * Disarms the repository of the real `tree`. Returns true, and fills the zeroed `checkout`, if git
 * still finds one there.
 */
bool disarm_tree(struct inspection *inspection, const char *tree, struct checkout *checkout);
/* Sets aside what the user's own settings would have a status run from the checkout's tree. */
void disarm_relative_programs(struct inspection *inspection, const struct checkout *checkout);

#endif
