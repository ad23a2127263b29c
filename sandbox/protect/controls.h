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

#endif
