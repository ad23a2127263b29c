/* A project's file may have other line ends than a fresh checkout gives it. */
#ifndef WORKTREE_LINE_ENDS_H
#define WORKTREE_LINE_ENDS_H

#include "worktree/version.h"

/*
 * Copies `base` and `work` into `converted` with the line ends of `model`, if all three are text
 * and those differ from `base`'s. Otherwise `converted` stays zeroed, and it returns false.
 */
bool line_ends_follow(const struct version *model, const struct version *base,
                      const struct version *work, struct version converted[2]);

#endif
