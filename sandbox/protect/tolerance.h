/* Decides whether a control file that a command may have written can stay where it is. */
#ifndef SANDBOX_PROTECT_TOLERANCE_H
#define SANDBOX_PROTECT_TOLERANCE_H

#include "sandbox/plan/plan.h"

/*
 * Returns true if what is now at the real `path` makes git run nothing, and dgc has seen to it that
 * no later launch trusts it. Jobs can still change it, so it must be asked about until they have
 * ended.
 */
bool tolerance_allows(const struct plan *plan, const char *path, struct strings *notices);

#endif
