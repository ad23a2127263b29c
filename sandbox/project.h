/* Finds the project, the home and dgc's state, and so fills in a `struct host`. */
#ifndef SANDBOX_PROJECT_H
#define SANDBOX_PROJECT_H

#include "base/error.h"
#include "sandbox/host.h"

/* Fills in the zeroed `host`, and copies `environment`. `directory` is where dgc was started. */
bool host_discover(struct host *host, char *const *environment, const char *directory,
                   struct error *error);
/* Does the part of that which finds the home and dgc's state, and leaves the project NULL. */
bool host_discover_home(struct host *host, char *const *environment, const char *directory,
                        struct error *error);
/* Fails for a project that no sandbox could confine a command to, such as the home. */
bool host_check_project(const struct host *host, struct error *error);
/* Returns true when the project's repository tracks the relative `path`. */
bool host_project_tracks(const struct host *host, const char *path);

#endif
