/* Says whether an edit could make a program outside the sandbox run something. */
#ifndef AGENT_PERMISSIONS_DANGER_H
#define AGENT_PERMISSIONS_DANGER_H

#include "agent/permissions/place.h"
#include "sandbox/obeyed_files.h"

/*
 * Sets the place's `danger`, if writing or removing it has one. `obeyed` comes from
 * `obeyed_files_search`, and shows the files that a program obeys under another name.
 */
void danger_assess(struct place *place, const struct plan *plan, const struct obeyed_files *obeyed);

#endif
