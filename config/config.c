#include "config/config.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "config/api_keys.h"
#include "config/claude_personal.h"
#include "config/hidden_sets.h"
#include "config/personal.h"
#include "config/restrictions.h"
#include "config/secret_settings.h"
#include "config/store.h"
#include "config/trust.h"
#include "config/unused.h"
#include "sandbox/copies/replaced_settings.h"
#include "sandbox/project.h"
#include "sandbox/traits.h"

static bool apply_user_file(struct config *config, struct error *error)
{
    AUTO(document) document = {0};
    if (!document_read(&document, config->host.state_as_given, CONFIG_FILE, error))
        return false;
    api_keys_withhold_stored(&config->host, document.root);
    return settings_check_file(&document, error) &&
           settings_apply(&config->settings, document.root, &config->notices, error);
}

static bool apply_secrets(struct config *config, struct error *error)
{
    AUTO(document) secrets = {0};
    struct settings *settings = &config->settings;
    if (!api_keys_read_secrets(&secrets, &config->host, error))
        return false;
    api_keys_withhold_stored(&config->host, secrets.root);
    const char *key =
        api_keys_find_stored(secrets.root, "api_key", settings->base_url, config->saved_endpoint);
    config->key_is_bound = key && !settings->api_key;
    if (config->key_is_bound)
        settings->api_key = text_trimmed(key);
    return true;
}

/* Adds to the policy what follows from the settings on this host. */
static void complete_policy(struct config *config)
{
    traits_settle(&config->settings.policy, &config->host);
    hidden_sets_add_patterns(&config->host, &config->settings.policy.hide);
    secret_settings_hide(&config->host, &config->settings, &config->notices);
}

/*
 * The flags are applied again to outrank the project, and the final endpoint picks the stored key.
 */
static bool accept_project(struct config *config, struct error *error)
{
    AUTO(document) secrets = {0};
    if (!api_keys_read_secrets(&secrets, &config->host, error))
        return false;
    /* Every key is withheld first, so that no server's ${NAME} can stand for one. */
    api_keys_withhold_stored(&config->host, secrets.root);
    api_keys_withhold_stored(&config->host, config->project.loosening);
    if (config->key_is_bound)
        free_pointer(&config->settings.api_key);
    if (!project_settings_accept(&config->project, &config->host, &config->settings,
                                 &config->notices, error) ||
        !settings_apply(&config->settings, config->overrides, &config->notices, error))
        return false;
    complete_policy(config);
    return apply_secrets(config, error);
}

bool config_trust_project(struct config *config, struct error *error)
{
    const struct host *host = &config->host;
    if (config->project.trusted || !config->project.root ||
        !trust_has_place(host->project, TRUST_ALL))
        return true;
    return project_settings_take_digest(&config->project, error) &&
           project_settings_check_all(&config->project, error) &&
           trust_record(host->state_as_given, host->project, config->project.digest, error) &&
           accept_project(config, error);
}

bool config_withdraw_grants(struct config *config, struct error *error)
{
    struct project_settings *project = &config->project;
    struct settings *settings = &config->settings;
    bool has_mode = project->granted_mode > project->own_mode &&
                    settings->mode == project->granted_mode &&
                    !json_object_get(config->overrides, "mode");
    if ((!has_mode && !project->granted_rules.count) || project_settings_follow(project, error))
        return false;
    if (has_mode)
        settings->mode = project->own_mode;
    project->granted_mode = project->own_mode;
    for (size_t i = 0; i < project->granted_rules.count; i++)
        strings_remove_equal(&settings->rules.lists[VERDICT_ALLOW],
                             project->granted_rules.items[i]);
    strings_release(&project->granted_rules);
    /* An option may have given one of the same rules. */
    AUTO_JSON json_t *given =
        json_pack("{sO*}", "permissions", json_object_get(config->overrides, "permissions"));
    settings_apply(settings, given, &config->notices, NULL);
    return true;
}

static const char *name_waiting(const char *key)
{
    if (text_equal(key, "permissions"))
        return "allow rules";
    return text_equal(key, CLAUDE_SERVERS) ? "the servers of .mcp.json" : key;
}

static void announce_untrusted(struct config *config)
{
    AUTO(strings) names = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (config->project.loosening, key, value)
        strings_add(&names, name_waiting(key));
    AUTO_FREE char *listed = strings_join(&names, ", ");
    strings_format(
        &config->notices,
        "%s is not trusted, so these are ignored: %s. Review it with /trust, or pass --trust.",
        config->project.root, listed);
}

/* A review needs trust even for settings that tighten, as they could hide a part of the change. */
static bool is_trusted_for_review(const struct host *host)
{
    AUTO_FREE char *digest = trust_digest(host->project, TRUST_ALL, NULL);
    bool trusted = false;
    return digest && trust_look_up(host->state_as_given, host->project, digest, &trusted, NULL) &&
           trusted;
}

/* A command's checkout removes no restriction, and brings back no trust. */
static bool settle_checkouts(const struct config *config, const struct replaced_settings *replaced,
                             struct error *error)
{
    const struct host *host = &config->host;
    for (size_t i = 0; i < replaced->folders.count; i++) {
        if (!restrictions_remember(host, replaced->folders.items[i], &config->settings, error))
            return false;
    }
    if (replaced->differ && !trust_forget(host->state_as_given, host->project, error))
        return false;
    if (replaced->store.host)
        replaced_settings_forget(host);
    return true;
}

static bool serves_agent(const struct config_flags *flags)
{
    return flags->needs_key || flags->for_review;
}

/*
 * Without an agent, only a grant in Claude Code's files has an effect. They are read all the same,
 * so that their restrictions are remembered before a command can delete them.
 */
static void read_others_for_commands(struct config *config)
{
    struct project_settings *project = &config->project;
    AUTO(strings) unshown = {0};
    AUTO_JSON json_t *own = json_deep_copy(project->loosening);
    project_settings_read_others(project, config->host.project, &config->host, &config->settings,
                                 &unshown, NULL);
    json_t *grants = json_object_get(project->loosening, "sandbox_write_allow");
    if (grants)
        json_object_set(own, "sandbox_write_allow", grants);
    json_decref(project->loosening);
    project->loosening = json_incref(own);
}

static bool read_others(struct config *config, const struct config_flags *flags,
                        struct error *error)
{
    if (!serves_agent(flags)) {
        read_others_for_commands(config);
        return true;
    }
    if (!project_settings_read_others(&config->project, config->host.project, &config->host,
                                      &config->settings, &config->notices, error))
        return false;
    if (!flags->for_review)
        unused_announce(&config->host, &config->project.unused, &config->notices);
    return true;
}

/* What .dgc/ asks for applies, as the user once agreed, and only the other files wait. */
static bool read_others_under_early_trust(struct config *config, const struct config_flags *flags,
                                          struct error *error)
{
    struct project_settings *project = &config->project;
    AUTO_JSON json_t *own = project->loosening;
    project->loosening = json_object();
    if (!read_others(config, flags, error) || !project_settings_take_digest(project, error))
        return false;
    if (json_object_get(own, "mode"))
        json_object_del(project->loosening, "mode");
    api_keys_withhold_stored(&config->host, own);
    return project_settings_apply(project, own, &config->settings, &config->notices, error);
}

static bool read_project(struct config *config, const struct config_flags *flags,
                         const char *folder, struct error *error)
{
    const struct host *host = &config->host;
    if (!project_settings_read(&config->project, folder, &config->settings, &config->notices,
                               error))
        return false;
    if (!flags->trust && project_settings_need_trust(&config->project) &&
        trust_covers_own_folder_only(host->state_as_given, host->project))
        return read_others_under_early_trust(config, flags, error);
    return read_others(config, flags, error);
}

static bool apply_project(struct config *config, const struct config_flags *flags,
                          struct error *error)
{
    const struct host *host = &config->host;
    struct project_settings *project = &config->project;
    AUTO_FREE char *directory = path_join(host->project, ".dgc");
    config->has_trust_flag = flags->trust;
    if (text_equal(directory, host->state) || text_equal(host->project, host->home))
        return true;
    AUTO(replaced_settings) replaced = {0};
    if (!replaced_settings_find(&replaced, host, error) ||
        !settle_checkouts(config, &replaced, error))
        return false;
    config->ignores_project = flags->for_review && !flags->trust &&
                              trust_has_place(host->project, TRUST_SETTINGS) &&
                              !is_trusted_for_review(host);
    if (config->ignores_project)
        return true;
    if (!read_project(config, flags, directory, error))
        return false;
    /* A digest reads every file, so it is taken only where trust would make a difference. */
    bool trust_matters =
        project_settings_need_trust(project) || (flags->needs_key && project->prompt_folders.count);
    if (trust_matters && !project_settings_take_digest(project, error))
        return false;
    if (flags->needs_key || project_settings_have_others(project))
        trust_expire(host->state_as_given, host->project, project->digest);
    bool trusted = false;
    if (project->digest &&
        !trust_look_up(host->state_as_given, host->project, project->digest, &trusted, error))
        return false;
    if (trusted)
        return accept_project(config, error);
    if (flags->trust)
        return config_trust_project(config, error);
    if (project_settings_need_trust(project))
        announce_untrusted(config);
    return true;
}

static bool keep_restrictions(struct config *config, const struct config_flags *flags,
                              struct error *error)
{
    const struct host *host = &config->host;
    struct strings *removed = &config->removed_restrictions;
    if (config->ignores_project)
        return true;
    /* A slip in a file is not the removal of its rules. */
    if (flags->trust && !config->project.is_damaged) {
        /* The flag holds for this launch even where the confirmation cannot be saved. */
        restrictions_confirm(host, &config->project, NULL);
        return true;
    }
    if (!restrictions_keep(host, &config->project, &config->settings, removed, error))
        return false;
    AUTO_FREE char *listed = strings_join(removed, ", ");
    if (removed->count)
        strings_format(
            &config->notices,
            "The set-up of %s no longer has %s. That stays in force until you confirm its "
            "removal with /trust yes, or pass --trust.",
            host->project, listed);
    return true;
}

bool config_confirm_removals(struct config *config, struct error *error)
{
    if (config->removed_restrictions.count &&
        !restrictions_confirm(&config->host, &config->project, error))
        return false;
    strings_release(&config->removed_restrictions);
    return true;
}

bool config_load(struct config *config, char *const *environment, const char *directory,
                 const struct config_flags *flags, struct error *error)
{
    settings_set_defaults(&config->settings);
    config->overrides = flags->settings ? json_deep_copy(flags->settings) : json_object();
    if (!host_discover(&config->host, environment, directory, error) ||
        !apply_user_file(config, error))
        return false;
    AUTO(found_keys) keys = {config->overrides, {0}};
    if (!api_keys_take_from_environment(&config->host, flags->api_key_variable,
                                        flags->needs_key ? &keys : NULL, error))
        return false;
    config->saved_endpoint = xstrdup(config->settings.base_url);
    if (!personal_apply(&config->host, &config->settings, &config->notices, error) ||
        (serves_agent(flags) &&
         !claude_personal_apply(&config->host, &config->settings,
                                flags->for_review ? NULL : &config->notices, error)) ||
        !restrictions_inherit(&config->host, &config->settings, error) ||
        !apply_project(config, flags, error) || !keep_restrictions(config, flags, error) ||
        !settings_apply(&config->settings, config->overrides, &config->notices, error) ||
        (!config->project.trusted && !apply_secrets(config, error)))
        return false;
    secret_settings_find(&config->host, &config->settings);
    complete_policy(config);
    /* Key files are deleted last, so that a fault in the settings does not cost the key. */
    for (size_t i = 0; i < keys.files.count; i++)
        unlink(keys.files.items[i]);
    api_keys_erase(&config->host, environment);
    return true;
}

bool config_load_for_review(struct config *review, const struct config *config, struct error *error)
{
    AUTO(strings) environment = {0};
    strings_extend(&environment, &config->host.environment);
    const struct config_flags flags = {config->overrides, .for_review = true};
    if (!config_load(review, strings_vector(&environment), config->host.directory, &flags, error))
        return false;
    strings_extend(&review->host.secret_values, &config->host.secret_values);
    strings_release(&review->host.shared_paths);
    strings_extend(&review->host.shared_paths, &config->host.shared_paths);
    review->settings.policy.mode = SANDBOX_READ_ONLY;
    policy_isolate(&review->settings.policy);
    return true;
}

void config_release(struct config *config)
{
    host_release(&config->host);
    settings_release(&config->settings);
    project_settings_release(&config->project);
    json_release(&config->overrides);
    free_pointer(&config->saved_endpoint);
    strings_release(&config->removed_restrictions);
    rules_release(&config->turn_rules);
    strings_release(&config->notices);
}

bool config_set(struct config *config, json_t *changes, struct error *error)
{
    if (!settings_apply(&config->settings, changes, &config->notices, error))
        return false;
    traits_settle(&config->settings.policy, &config->host);
    json_object_update(config->overrides, changes);
    return true;
}

static bool change_keys(struct document *document, const void *data, struct error *error)
{
    AUTO_JSON json_t *changes = json_deep_copy(data);
    return settings_check_file(document, error) && json_object_update(document->root, changes) == 0;
}

bool config_save(struct config *config, json_t *changes, struct error *error)
{
    return store_update(config->host.state_as_given, CONFIG_FILE, change_keys, changes,
                        &config->notices, error);
}
