/*
 * Restrictions that outlast their files. A command can remove a project's settings from outside it,
 * or make a folder look like a project of its own, and neither may loosen a later launch.
 */
#ifndef CONFIG_RESTRICTIONS_H
#define CONFIG_RESTRICTIONS_H

#include "config/project.h"
#include "sandbox/host.h"

/*
 * Remembers what `project` tightens, and applies what it once tightened but no longer does. Each of
 * those is described in `removed`.
 */
bool restrictions_keep(const struct host *host, const struct project_settings *project,
                       struct settings *settings, struct strings *removed, struct error *error);
/* Remembers what the settings in `folder` tighten in `settings`, as if the project still had them.
 */
bool restrictions_remember(const struct host *host, const char *folder,
                           const struct settings *settings, struct error *error);
/* Applies the restrictions of each directory that the project lies in, past and present. */
bool restrictions_inherit(const struct host *host, struct settings *settings, struct error *error);
/* Forgets what the project no longer tightens, because the user has confirmed that. */
bool restrictions_confirm(const struct host *host, const struct project_settings *project,
                          struct error *error);

#endif
