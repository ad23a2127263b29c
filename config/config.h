/* Files and flags in; the settings of this launch out. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/project.h"
#include "config/settings.h"
#include "sandbox/host.h"

#define CONFIG_FILE "config.json"

/* What the command line says. Everything is borrowed. */
struct config_flags {
    /* In the form of a config file; may be NULL. These outrank every file, and are never saved. */
    json_t *settings;
    const char *api_key_variable;
    bool trust;
    /* False where no model is called, so that a key file is left for the launch that needs it. */
    bool needs_key;
    /* Reads nothing of a .dgc/ that is not trusted. */
    bool for_review;
};

/* Owns everything. */
struct config {
    struct host host;
    struct settings settings;
    struct project_settings project;
    /* There is a .dgc/, which a review does not read. */
    bool ignores_project;
    /* The flags, and what the user has set since, to outrank a project that is trusted later. */
    json_t *overrides;
    /* The base_url in the user's own file. */
    char *saved_endpoint;
    /* The key came from secrets.json, and so belongs to one endpoint. */
    bool key_is_bound;
    /* For the user; whoever shows them takes them away. */
    struct strings notices;
};

/* `config` starts zeroed, and is released even on failure. Erases the keys in `environment`. */
bool config_load(struct config *config, char *const *environment, const char *directory,
                 const struct config_flags *flags, struct error *error);
/* The same for a review within the launch that has `config`: read-only, and with no network. */
bool config_load_for_review(struct config *review, const struct config *config,
                            struct error *error);
void config_release(struct config *config);

/* Records trust in the project's .dgc/ as it was read, and applies it. */
bool config_trust_project(struct config *config, struct error *error);

/* Sets the keys of the borrowed object `changes` for this launch. */
bool config_set(struct config *config, json_t *changes, struct error *error);
/* Writes them to the user's file, and nothing else of this launch. */
bool config_save(struct config *config, json_t *changes, struct error *error);
/* These take effect even when they then fail to save. */
bool config_add_rule(struct config *config, enum verdict verdict, const char *rule,
                     struct error *error);
bool config_remove_rule(struct config *config, const char *rule, struct error *error);
/* For a key that holds a list. These take effect even when they then fail to save. */
bool config_add_item(struct config *config, const char *key, const char *item, bool saves,
                     struct error *error);
/* Also from the user's file. */
bool config_remove_item(struct config *config, const char *key, const char *item,
                        struct error *error);

#endif
