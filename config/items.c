/* Adds to and removes from the permission rules and the settings that are lists. */
#include "base/text.h"
#include "config/config.h"
#include "config/personal.h"
#include "config/store.h"

#define NOT_SAVED "done for this launch, but not saved"

/* A new file says from the start which format it has. */
static void mark_version(struct document *document)
{
    if (!document->bytes.length)
        json_object_set_new(document->root, "config_version", json_integer(CONFIG_VERSION));
}

struct item_change {
    const char *key;
    const char *item;
    bool adds;
};

/* Returns whether the list changed. */
static bool change_list(struct strings *list, const struct item_change *change)
{
    size_t before = list->count;
    if (change->adds)
        strings_add_once(list, change->item);
    else
        strings_remove_equal(list, change->item);
    return list->count != before;
}

/* This goes through the settings' own reader, since the file may have the list as one string. */
static bool change_saved_list(struct document *document, const struct item_change *change,
                              bool *changed, struct error *error)
{
    AUTO(settings) saved = {0};
    AUTO(strings) warnings = {0};
    settings_set_defaults(&saved);
    if (!settings_check_file(document, error) ||
        !settings_apply(&saved, document->root, &warnings, error))
        return false;
    struct strings *list = settings_list(&saved, change->key);
    *changed = change_list(list, change);
    if (*changed)
        json_object_set_new(document->root, change->key, json_from_strings(list));
    return true;
}

static bool change_file(struct document *document, const void *data, struct error *error)
{
    mark_version(document);
    return change_saved_list(document, data, &(bool){false}, error);
}

static bool save(struct config *config, const char *directory, const struct item_change *change,
                 struct error *error)
{
    AUTO(document) document = {0};
    bool changes = false;
    /* Saving drops comments, so a file that would stay the same is left alone. */
    return (document_read(&document, directory, CONFIG_FILE, error) &&
            change_saved_list(&document, change, &changes, error) &&
            (!changes ||
             store_update(directory, CONFIG_FILE, change_file, change, &config->notices, error))) ||
           error_wrap(error, NOT_SAVED);
}

bool config_add_item(struct config *config, const char *key, const char *item, bool saves,
                     struct error *error)
{
    const struct item_change change = {key, item, true};
    change_list(settings_list(&config->settings, key), &change);
    return !saves || save(config, config->host.state_as_given, &change, error);
}

bool config_add_project_item(struct config *config, const char *key, const char *item,
                             struct error *error)
{
    const struct item_change change = {key, item, true};
    AUTO_FREE char *directory = personal_directory(&config->host);
    change_list(settings_list(&config->settings, key), &change);
    return save(config, directory, &change, error);
}

bool config_remove_project_item(struct config *config, const char *key, const char *item,
                                struct error *error)
{
    const struct item_change change = {key, item, false};
    AUTO_FREE char *directory = personal_directory(&config->host);
    change_list(settings_list(&config->settings, key), &change);
    return save(config, directory, &change, error);
}

bool config_remove_item(struct config *config, const char *key, const char *item,
                        struct error *error)
{
    const struct item_change change = {key, item, false};
    return config_remove_project_item(config, key, item, error) &&
           save(config, config->host.state_as_given, &change, error);
}

bool config_turn_off(struct config *config, const char *key, struct error *error)
{
    AUTO_JSON json_t *change = json_pack("{sb}", key, false);
    AUTO(document) document = {0};
    if (!config_set(config, change, error))
        return false;
    bool is_read = document_read(&document, config->host.state_as_given, CONFIG_FILE, error);
    const json_t *saved = json_object_get(document.root, key);
    return (is_read && (!saved || json_is_false(saved) || config_save(config, change, error))) ||
           error_wrap(error, NOT_SAVED);
}

struct rule_change {
    const char *rule;
    /* VERDICT_COUNT removes the rule from every list. */
    enum verdict verdict;
    /* This is set once a file is found to have had the rule. */
    bool *was_there;
};

static bool change_rule(struct document *document, const void *data, struct error *error)
{
    const struct rule_change *change = data;
    if (!settings_check_file(document, error))
        return false;
    json_t *permissions = json_ensure(document->root, "permissions", JSON_OBJECT);
    mark_version(document);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (change->verdict == verdict || change->verdict == VERDICT_COUNT)
            *change->was_there |= json_list_remove_text(
                json_object_get(permissions, verdict_name(verdict)), change->rule);
        if (change->verdict == verdict)
            json_array_append_new(json_ensure(permissions, verdict_name(verdict), JSON_ARRAY),
                                  json_text(change->rule));
    }
    return true;
}

static bool save_rule(struct config *config, const char *directory, struct rule_change change,
                      struct error *error)
{
    return store_update(directory, CONFIG_FILE, change_rule, &change, &config->notices, error) ||
           error_wrap(error, NOT_SAVED);
}

static bool add_rule(struct config *config, const char *directory, enum verdict verdict,
                     const char *rule, struct error *error)
{
    AUTO(rule) parsed = {0};
    if (!rule_parse(&parsed, rule, error))
        return false;
    if (!rules_know_tool(parsed.tool))
        return error_set(error, "no tool is called %s; for a command, write Bash(%s *)",
                         parsed.tool, parsed.tool);
    strings_add_once(&config->settings.rules.lists[verdict], rule);
    strings_remove_equal(&config->turn_rules.lists[verdict], rule);
    if (verdict == VERDICT_ALLOW)
        strings_remove_equal(&config->project.granted_rules, rule);
    rules_update_policy(&config->settings.rules, &config->settings.policy);
    return save_rule(config, directory, (struct rule_change){rule, verdict, &(bool){false}}, error);
}

bool config_add_rule(struct config *config, enum verdict verdict, const char *rule,
                     struct error *error)
{
    return add_rule(config, config->host.state_as_given, verdict, rule, error);
}

bool config_add_project_rule(struct config *config, enum verdict verdict, const char *rule,
                             struct error *error)
{
    AUTO_FREE char *directory = personal_directory(&config->host);
    return add_rule(config, directory, verdict, rule, error);
}

void config_add_turn_rule(struct config *config, enum verdict verdict, const char *rule)
{
    if (strings_contain(&config->settings.rules.lists[verdict], rule))
        return;
    strings_add(&config->settings.rules.lists[verdict], rule);
    strings_add(&config->turn_rules.lists[verdict], rule);
}

void config_end_turn_rules(struct config *config)
{
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        const struct strings *rules = &config->turn_rules.lists[verdict];
        for (size_t i = 0; i < rules->count; i++)
            strings_remove_equal(&config->settings.rules.lists[verdict], rules->items[i]);
    }
    rules_release(&config->turn_rules);
}

bool config_remove_rule(struct config *config, const char *rule, struct error *error)
{
    bool found = false;
    const json_t *given = json_object_get(config->overrides, "permissions");
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        found |= strings_remove_equal(&config->settings.rules.lists[verdict], rule);
        /* The options are applied again when a project is trusted. */
        json_list_remove_text(json_object_get(given, verdict_name(verdict)), rule);
    }
    if (!found)
        return error_set(error, "you have no rule \"%s\"", rule);
    rules_update_policy(&config->settings.rules, &config->settings.policy);
    bool was_saved = false;
    const struct rule_change change = {rule, VERDICT_COUNT, &was_saved};
    AUTO_FREE char *directory = personal_directory(&config->host);
    if ((file_mode(directory) && !save_rule(config, directory, change, error)) ||
        !save_rule(config, config->host.state_as_given, change, error))
        return false;
    if (!was_saved)
        strings_format(&config->notices,
                       "%s came from the project or an option, so it is gone for this launch only.",
                       rule);
    return true;
}
