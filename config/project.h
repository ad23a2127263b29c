/* A project's .dgc/: what tightens applies at once, and the rest waits for the user's trust. */
#ifndef CONFIG_PROJECT_H
#define CONFIG_PROJECT_H

#include "config/settings.h"

/* This owns all its members. */
struct project_settings {
    char *directory;
    /* The part that applied at once, in the form of a config file. */
    json_t *tightening;
    /* The part that needs trust, in the form of a config file. Empty when there is none. */
    json_t *loosening;
    /*
     * The digest of the directory as it was read. It is NULL if nothing loosens, or on `refusal`.
     */
    char *digest;
    struct error refusal;
    bool trusted;
};

/* Reads `directory`, and applies to `settings` what tightens them. `project` starts zeroed. */
bool project_settings_read(struct project_settings *project, const char *directory,
                           struct settings *settings, struct strings *warnings,
                           struct error *error);
/* Returns whether setting `key` to `value` would leave `current` at least as tight. */
bool project_settings_only_tighten(const struct settings *current, const char *key, json_t *value);
/* Returns whether some settings are ignored until the user trusts the project. */
bool project_settings_need_trust(const struct project_settings *project);
/* Fails when the directory no longer holds what was read. */
bool project_settings_check(const struct project_settings *project, struct error *error);
/* Marks the project as trusted, and applies the settings that loosen. */
bool project_settings_accept(struct project_settings *project, struct settings *settings,
                             struct strings *warnings, struct error *error);
void project_settings_release(struct project_settings *project);

#endif
