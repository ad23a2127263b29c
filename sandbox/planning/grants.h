/* What the user has granted beyond the usual: paths, sockets and devices. */
#ifndef SANDBOX_PLANNING_GRANTS_H
#define SANDBOX_PLANNING_GRANTS_H

#include "sandbox/plan/edit.h"

/*
 * Adds the grants. One that would give far more than it seems to is an error, and one that does not
 * exist is a warning.
 */
bool grants_add(struct plan *plan, struct error *error);

#endif
