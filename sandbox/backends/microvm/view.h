/*
 * The view is the host as dgc-microvm and msb see it under bubblewrap: all of it, but with the
 * plan's controls and masks mounted. msb serves a guest's files from there, so nothing that the
 * guest does can lift them. It does not confine msb, whose records of its processes hold only in
 * the host's process namespace.
 */
#ifndef SANDBOX_BACKENDS_MICROVM_VIEW_H
#define SANDBOX_BACKENDS_MICROVM_VIEW_H

#include "sandbox/backends/backend.h"

/* Starts bubblewrap once, and returns whether a view can be had. */
enum microvm_view view_try(const struct policy *policy, const struct host *host);

/* The rest exists only with the Linux backends. */

/* Appends the words that come before the driver's path. */
bool view_show(const struct launch *launch, struct strings *argv, struct error *error);
/* Starts the driver at `path` in the view, as a `driver_starter`. */
pid_t view_start(const struct launch *launch, char *path, int input,
                 const struct strings *environment, struct error *error);

#endif
