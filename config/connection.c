#include "config/connection.h"

#include "base/text.h"
#include "config/api_keys.h"
#include "config/store.h"

char *connection_known_key(const struct config *config, const char *url)
{
    AUTO(document) secrets = {0};
    if (api_keys_same_endpoint(url, config->settings.base_url) && config->settings.api_key)
        return xstrdup(config->settings.api_key);
    if (!api_keys_read_secrets(&secrets, &config->host, NULL))
        return NULL;
    return xstrdup(api_keys_find_stored(secrets.root, "api_key", url, config->saved_endpoint));
}

struct change {
    const struct config *config;
    const struct connection *connection;
    /* The user's config as it is now. */
    const json_t *saved;
};

/*
 * A key that only the old base_url ties to its endpoint gets that recorded before the URL changes.
 */
static bool change_secrets(struct document *secrets, const void *data, struct error *error)
{
    const struct change *change = data;
    const char *saved_url = json_get_text(change->saved, "base_url");
    const char *old_url = text_is_empty(saved_url) ? change->config->saved_endpoint : saved_url;
    if (!api_keys_check_secrets(secrets, error))
        return false;
    api_keys_store(secrets->root, old_url, json_get_text(change->saved, "api_key"), old_url);
    if (change->connection->key_is_new)
        api_keys_store(secrets->root, change->connection->url, change->connection->key, old_url);
    return true;
}

static bool change_settings(struct document *document, const void *data, struct error *error)
{
    const struct connection *connection = data;
    json_object_del(document->root, "api_key");
    json_set_text(document->root, "base_url", connection->url);
    json_set_text(document->root, "model", connection->model);
    json_set_text(document->root, "api_mode", api_mode_name(connection->api_mode));
    return settings_check_file(document, error);
}

static bool save(struct config *config, const struct connection *connection, struct error *error)
{
    const char *state = config->host.state_as_given;
    AUTO(document) saved = {0};
    if (!document_read(&saved, state, CONFIG_FILE, error) || !settings_check_file(&saved, error))
        return false;
    const struct change change = {config, connection, saved.root};
    return store_update(state, SECRETS_FILE, change_secrets, &change, &config->notices, error) &&
           store_update(state, CONFIG_FILE, change_settings, connection, &config->notices, error);
}

bool connection_adopt(struct config *config, const struct connection *connection,
                      char **environment, struct error *error)
{
    AUTO_JSON json_t *changes =
        json_pack("{so so ss}", "base_url", json_text(connection->url), "model",
                  json_text(connection->model), "api_mode", api_mode_name(connection->api_mode));
    host_withhold_value(&config->host, connection->key ? connection->key : "");
    if (!save(config, connection, error) || !config_set(config, changes, error))
        return false;
    if (json_object_get(config->overrides, "api_key") &&
        !text_equal(json_get_text(config->overrides, "api_key"), connection->key)) {
        json_object_del(config->overrides, "api_key");
        strings_add(&config->notices, "A key is also set in your environment. Unset it, or the "
                                      "next launch sends that one to this endpoint.");
    }
    replace_text(&config->saved_endpoint, xstrdup(connection->url));
    replace_text(&config->settings.api_key, xstrdup(connection->key));
    config->key_is_bound = connection->key != NULL;
    api_keys_erase(&config->host, environment);
    return true;
}

struct endpoint connection_main(const struct settings *settings)
{
    return (struct endpoint){settings->base_url, settings->model, settings->api_key,
                             settings->api_mode, settings->api_mode_is_carried};
}

struct endpoint connection_for_subagents(const struct config *config)
{
    const struct settings *settings = &config->settings;
    const struct subagent_settings *own = &settings->subagent;
    const char *url = own->base_url ? own->base_url : settings->base_url;
    AUTO(document) secrets = {0};
    const char *key = own->api_key;
    if (!key && own->base_url && api_keys_read_secrets(&secrets, &config->host, NULL))
        key = api_keys_find_stored(secrets.root, "subagent_api_key", url, "");
    bool inherits_wire = !own->api_mode && api_keys_same_endpoint(url, settings->base_url);
    return (struct endpoint){xstrdup(url), xstrdup(own->model ? own->model : settings->model),
                             key ? xstrdup(key) : connection_known_key(config, url),
                             inherits_wire ? settings->api_mode : own->api_mode,
                             inherits_wire && settings->api_mode_is_carried};
}

void endpoint_release(struct endpoint *endpoint)
{
    free_pointer(&endpoint->url);
    free_pointer(&endpoint->model);
    free_pointer(&endpoint->key);
}
