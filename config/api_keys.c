#include "config/api_keys.h"

#include <string.h>

#include "base/file.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/variables.h"

#define ENDPOINT_KEYS "endpoint_keys"

enum {
    SECRETS_VERSION = 1
};

static const struct {
    const char *variable;
    /* The setting is NULL for a key of the original DGC, which is only withheld. */
    const char *setting;
} key_sources[] = {{"DGC_API_KEY", "api_key"},
                   {"DGC_SUBAGENT_API_KEY", "subagent_api_key"},
                   {"DGC_FALLBACK_API_KEY", NULL},
                   {"DGC_SEARCH_API_KEY", NULL}};

/* `value` outranks the file, which is read all the same, since it is going to be deleted. */
static bool find_key(const struct host *host, size_t source, const char *value,
                     struct found_keys *found, struct error *error)
{
    AUTO_FREE char *file_variable = xformat("%s_FILE", key_sources[source].variable);
    const char *file = variables_get_filled(&host->environment, file_variable);
    AUTO(buffer) content = {0};
    if (file && !file_read(file, 64 * KIB, &content, error))
        return error_wrap(error, "%s", file_variable);
    if (file)
        strings_add(&found->files, file);
    AUTO_FREE char *key = text_trimmed(value ? value : buffer_text(&content));
    if (value || file)
        json_set_text(found->settings, key_sources[source].setting, key);
    return true;
}

static bool find_keys(const struct host *host, const char *extra_name, struct found_keys *found,
                      struct error *error)
{
    if (extra_name && !variables_get_filled(&host->environment, extra_name))
        return error_set(error, "--api-key-env names a variable that is not set");
    for (size_t i = 0; key_sources[i].setting; i++) {
        const char *name = i == 0 && extra_name ? extra_name : key_sources[i].variable;
        if (!find_key(host, i, variables_get_filled(&host->environment, name), found, error))
            return false;
    }
    return true;
}

void found_keys_release(struct found_keys *found)
{
    strings_release(&found->files);
}

static void withhold(struct host *host, const char *name)
{
    const char *value = variables_get(&host->environment, name);
    AUTO_FREE char *secret = text_trimmed(value ? value : "");
    host_withhold_value(host, secret);
    host_withhold(host, name);
}

bool api_keys_take_from_environment(struct host *host, const char *extra_name,
                                    struct found_keys *found, struct error *error)
{
    if (found && !find_keys(host, extra_name, found, error))
        return false;
    if (extra_name)
        withhold(host, extra_name);
    for (size_t i = 0; i < COUNT_OF(key_sources); i++) {
        AUTO_FREE char *file_variable = xformat("%s_FILE", key_sources[i].variable);
        const char *file = variables_get_filled(&host->environment, file_variable);
        AUTO_FREE char *key_in_file = file ? file_read_trimmed(file) : NULL;
        host_withhold_value(host, key_in_file ? key_in_file : "");
        withhold(host, key_sources[i].variable);
        host_withhold(host, file_variable);
    }
    if (found)
        api_keys_withhold_stored(host, found->settings);
    return true;
}

static void withhold_members(struct host *host, json_t *object, const char *name_suffix)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        if (!text_ends_with(name, name_suffix) || !json_is_string(value))
            continue;
        AUTO_FREE char *secret = text_trimmed(json_string_value(value));
        host_withhold_value(host, secret);
    }
}

void api_keys_withhold_stored(struct host *host, json_t *file)
{
    withhold_members(host, file, "api_key");
    withhold_members(host, json_object_get(file, ENDPOINT_KEYS), "");
}

bool api_keys_check_secrets(const struct document *secrets, struct error *error)
{
    return document_check_version(secrets, "secrets_version", SECRETS_VERSION, error);
}

bool api_keys_read_secrets(struct document *secrets, const struct host *host, struct error *error)
{
    return document_read(secrets, host->state_as_given, SECRETS_FILE, error) &&
           api_keys_check_secrets(secrets, error);
}

static char *without_final_slashes(const char *url)
{
    size_t length = strlen(url);
    while (length && url[length - 1] == '/')
        length--;
    return xstrndup(url, length);
}

static char *digest_of(const char *endpoint, bool lowered)
{
    AUTO_FREE char *url = without_final_slashes(endpoint);
    if (lowered)
        replace_text(&url, text_lowered(url));
    return sha256_hex(url, strlen(url));
}

bool api_keys_same_endpoint(const char *left, const char *right)
{
    AUTO_FREE char *first = without_final_slashes(left);
    AUTO_FREE char *second = without_final_slashes(right);
    return text_equal_folded(first, second);
}

const char *api_keys_find_stored(const json_t *secrets, const char *name, const char *endpoint,
                                 const char *saved_endpoint)
{
    AUTO_FREE char *digest = digest_of(endpoint, true);
    AUTO_FREE char *digest_as_written = digest_of(endpoint, false);
    const json_t *identities = json_object_get(secrets, "provider_identity");
    const char *identity = json_get_text(identities, name);
    bool valid = identities
                     ? text_equal(identity, digest) || text_equal(identity, digest_as_written)
                     : api_keys_same_endpoint(endpoint, saved_endpoint);
    const char *key = json_get_text(json_object_get(secrets, ENDPOINT_KEYS), digest);
    if (!key && valid)
        key = json_get_text(secrets, name);
    return text_is_empty(key) ? NULL : key;
}

void api_keys_store(json_t *secrets, const char *endpoint, const char *key,
                    const char *saved_endpoint)
{
    AUTO_FREE char *saved_digest = digest_of(saved_endpoint, true);
    AUTO_FREE char *digest = digest_of(endpoint, true);
    if (json_get_text(secrets, "api_key") && !json_object_get(secrets, "provider_identity"))
        json_set_text(json_ensure(secrets, "provider_identity", JSON_OBJECT), "api_key",
                      saved_digest);
    if (!text_is_empty(key))
        json_set_text(json_ensure(secrets, ENDPOINT_KEYS, JSON_OBJECT), digest, key);
}

void api_keys_erase(const struct host *host, char *const *environment)
{
    for (; *environment; environment++) {
        AUTO_FREE char *name = variable_name(*environment);
        if (strings_contain(&host->secret_names, name) && strchr(*environment, '=')) {
            char *value = *environment + strlen(name) + 1;
            memset(value, 0, strlen(value));
        }
    }
}
