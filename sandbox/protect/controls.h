/* The files in a project through which a command could make git or dgc run code on the host. */
#ifndef SANDBOX_PROTECT_CONTROLS_H
#define SANDBOX_PROTECT_CONTROLS_H

#include "sandbox/plan/plan.h"

/*
 * Replaces the plan's controls with what the project needs now; on failure they stay.
 *
 * With `commands_running`, whatever was watched stays watched: a file there may be a command's, and
 * must not be adopted as the user's.
 */
bool controls_survey(struct plan *plan, bool commands_running, struct error *error);
/* Returns true if the plan has a watcher, by which another survey would find nothing new. */
bool controls_are_current(struct plan *plan, bool commands_running);
/* Returns true if one of git's config files has changed since the last survey began. */
bool controls_predate_a_config(struct plan *plan);
/*
 * Returns true if the commands that have just ended left nothing for a survey to disarm, to copy or
 * to tell the user of. The controls may still be out of date.
 */
bool controls_have_nothing_to_adopt(struct plan *plan);

#endif
