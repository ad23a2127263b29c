/*
 * The user's own settings for one project, such as the answers "always". They are kept in dgc's
 * state, where no command reaches, and so need no trust.
 */
#ifndef CONFIG_PERSONAL_H
#define CONFIG_PERSONAL_H

#include "config/settings.h"
#include "sandbox/host.h"

#define PERSONAL_STORE "project-settings"
/* Lists show this after what is saved there. */
#define PERSONAL_MARK " (in this project)"

/* Returns the folder that has the project's config file, if there is one. The caller frees it. */
char *personal_directory(const struct host *host);
/* Applies the project's file to `settings`. It may set the mode, the rules and the sandbox. */
bool personal_apply(const struct host *host, struct settings *settings, struct strings *warnings,
                    struct error *error);
/* Reads the project's file alone into the zeroed `settings`, to show what came from there. */
void personal_read(const struct host *host, struct settings *settings);

#endif
