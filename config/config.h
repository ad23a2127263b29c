/* Files and flags in; the settings of this launch out. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/project.h"
#include "config/settings.h"
#include "sandbox/host.h"

/* What the command line says. Everything is borrowed. */
struct config_flags {
    /*
     * Settings in the form of a config file, or NULL. They outrank every file, and are never saved.
     */
    json_t *settings;
    const char *api_key_variable;
    bool trust;
    /* This is false where no model is called, so that a key file is left for a later launch. */
    bool needs_key;
    /* A review reads no settings of a project that is not trusted. */
    bool for_review;
};

/* A config owns all its members. */
struct config {
    struct host host;
    struct settings settings;
    struct project_settings project;
    /* This is set when the project has settings that a review did not read. */
    bool ignores_project;
    /* The user passed --trust, which `project` records only where there is a set-up. */
    bool has_trust_flag;
    /* What the project's settings no longer restrict, which stays in force for now. */
    struct strings removed_restrictions;
    /* Those of the settings' rules that only a skill has added, for the turn under way. */
    struct rules turn_rules;
    /* The flags and what the user has set since. They outrank a project that is trusted later. */
    json_t *overrides;
    /* The base_url in the user's own file. */
    char *saved_endpoint;
    /* The key came from secrets.json, and so belongs to one endpoint. */
    bool key_is_bound;
    /* Notices for the user. Whoever shows them removes them. */
    struct strings notices;
};

/* Loads the zeroed `config`, to be released even on failure. Erases the keys in `environment`. */
bool config_load(struct config *config, char *const *environment, const char *directory,
                 const struct config_flags *flags, struct error *error);
/* Loads the config of a review within the launch that has `config`: read-only, with no network. */
bool config_load_for_review(struct config *review, const struct config *config,
                            struct error *error);
void config_release(struct config *config);

/* Records trust in the project's set-up as it was read, and applies it. */
bool config_trust_project(struct config *config, struct error *error);

/*
 * Takes back the allow rules and the mode that trust gave, if the set-up has changed since. Returns
 * whether it did so just now, and then `error` says why.
 */
bool config_withdraw_grants(struct config *config, struct error *error);

/* Records that the user agrees to `removed_restrictions`, which the next launch then lacks. */
bool config_confirm_removals(struct config *config, struct error *error);

/* Sets the keys of the borrowed object `changes` for this launch. */
bool config_set(struct config *config, json_t *changes, struct error *error);
/* Writes `changes`, and nothing else of this launch, to the user's file. */
bool config_save(struct config *config, json_t *changes, struct error *error);
/* These two change a rule and save it. They take effect even when they then fail to save. */
bool config_add_rule(struct config *config, enum verdict verdict, const char *rule,
                     struct error *error);
bool config_remove_rule(struct config *config, const char *rule, struct error *error);
/* Adds a valid rule until `config_end_turn_rules`. It is never saved. */
void config_add_turn_rule(struct config *config, enum verdict verdict, const char *rule);
void config_end_turn_rules(struct config *config);
/* Adds to a setting that holds a list. It takes effect even when it then fails to save. */
bool config_add_item(struct config *config, const char *key, const char *item, bool saves,
                     struct error *error);
/* These two add to the user's own settings for this project (personal.h), and otherwise act as the
 * two above. The functions that remove also remove from there. */
bool config_add_project_rule(struct config *config, enum verdict verdict, const char *rule,
                             struct error *error);
bool config_add_project_item(struct config *config, const char *key, const char *item,
                             struct error *error);
/* Turns a switch off for this launch and, if it can and it is on there, in the user's file. */
bool config_turn_off(struct config *config, const char *key, struct error *error);
/* Removes the item for this launch and, if it can, from the user's settings for this project. */
bool config_remove_project_item(struct config *config, const char *key, const char *item,
                                struct error *error);
/* Removes the item for this launch and, if it can, from the user's files. */
bool config_remove_item(struct config *config, const char *key, const char *item,
                        struct error *error);

#endif
