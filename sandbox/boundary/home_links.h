/* Without mounts HOME has moved, so links let commands find ~/.rustup and ~/.dgc/hooks. */
#ifndef SANDBOX_BOUNDARY_HOME_LINKS_H
#define SANDBOX_BOUNDARY_HOME_LINKS_H

#include "sandbox/plan/plan.h"

/* Does nothing unless the plan has LAYOUT_IN_PLACE. */
bool home_links_make(const struct plan *plan, struct error *error);

#endif
