/* Starting and ending a boundary's supervisor. Internal to the boundary. */
#ifndef SANDBOX_BOUNDARY_LAUNCHER_H
#define SANDBOX_BOUNDARY_LAUNCHER_H

#include "sandbox/boundary/boundary.h"

/* Returns what the launch printed, which the caller frees. */
char *launch_end(struct boundary *boundary);
/* Fails the boundary. */
watch_callback launch_on_supervisor_end;
/* Text that differs when a boundary would be launched with other controls. The caller frees it. */
char *launch_list_controls(const struct plan *plan);

#endif
