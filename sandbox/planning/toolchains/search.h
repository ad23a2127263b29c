/* The programs on PATH, and what they need to run. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_SEARCH_H
#define SANDBOX_PLANNING_TOOLCHAINS_SEARCH_H

#include "sandbox/plan/edit.h"

/*
 * Shows the directories on PATH, and what their toolchains need. Nothing within the real paths in
 * `concealed` is added, even when PATH names it.
 */
void toolchains_add(struct plan *plan, const struct strings *concealed);
/*
 * Adds ~/.dgc/hooks and the scripts that its links lead to, unless those are in credential
 * `stores`.
 */
void toolchains_add_hook_scripts(struct plan *plan, const struct strings *stores);

#endif
