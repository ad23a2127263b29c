/* The project's settings files that hold a secret, and keeping those from commands. */
#ifndef CONFIG_SECRET_SETTINGS_H
#define CONFIG_SECRET_SETTINGS_H

#include "config/settings.h"
#include "sandbox/host.h"

/* Returns whether the value of a variable or a header looks like a secret. */
bool secret_settings_is_secret(const char *name, const char *value);
/* Returns whether a member or a variable with this name usually holds a secret. */
bool secret_settings_names_secret(const char *name);
/* Lists those files in `settings`, trusted or not, and withholds the model's keys among them. */
void secret_settings_find(struct host *host, struct settings *settings);
/*
 * Hides the listed files as sandbox_hide would, or adds a notice where that does not keep the
 * secret. Call it again when the backend may have changed.
 */
void secret_settings_hide(const struct host *host, struct settings *settings,
                          struct strings *notices);

#endif
