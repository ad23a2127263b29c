/* Keeps a command that nobody can type into from waiting for an editor or a pager. */
#ifndef AGENT_JOBS_UNATTENDED_H
#define AGENT_JOBS_UNATTENDED_H

#include "base/strings.h"

/* Sets the variables, which outrank every file of git's configuration. */
void unattended_set_variables(struct strings *variables);

#endif
