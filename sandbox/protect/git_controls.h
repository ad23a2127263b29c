/* Finds what makes git run code: configs, hooks and pointers, in submodules and worktrees too. */
#ifndef SANDBOX_PROTECT_GIT_CONTROLS_H
#define SANDBOX_PROTECT_GIT_CONTROLS_H

#include "sandbox/protect/survey.h"

/* Adds the control files of the project's repository. A failure is left in `survey->error`. */
void git_controls_survey(struct survey *survey, bool commands_running);
/* Returns true if a survey without commands would find the same repositories and working trees as
 * the last one did. It takes about half as long. */
bool git_controls_know_each_repository(struct plan *plan);

#endif
