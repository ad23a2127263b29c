/* The folder of hooks that the user's global core.hooksPath names. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_GIT_HOOKS_H
#define SANDBOX_PLANNING_TOOLCHAINS_GIT_HOOKS_H

#include "sandbox/git/host_config.h"
#include "sandbox/plan/edit.h"

/* Shows the folder read-only, with the programs that it links to. Git passes over a hook that it
 * cannot find, so each part that must stay hidden gets a warning. */
void git_hooks_add(struct plan *plan, const struct host_config *config,
                   const struct strings *concealed);

#endif
