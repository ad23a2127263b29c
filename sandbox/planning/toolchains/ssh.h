/* ssh refuses an included file that is neither root's nor the user's, and in a user namespace
 * root's files look like a stranger's. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_SSH_H
#define SANDBOX_PLANNING_TOOLCHAINS_SSH_H

#include "sandbox/plan/edit.h"

/* Puts the user's own copies over the files that /etc/ssh/ssh_config includes. */
void ssh_add_includes(struct plan *plan);

#endif
