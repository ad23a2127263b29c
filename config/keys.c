#include "config/keys.h"

#include <string.h>

#include "base/file.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/variables.h"

static const char *const key_variables[] = {"DGC_API_KEY", "DGC_SUBAGENT_API_KEY",
                                            "DGC_FALLBACK_API_KEY", "DGC_SEARCH_API_KEY"};

static bool find_key(const struct host *host, const char *extra_name, char **key,
                     struct error *error)
{
    const char *value =
        variables_get_filled(&host->environment, extra_name ? extra_name : "DGC_API_KEY");
    const char *file = variables_get_filled(&host->environment, KEY_FILE_VARIABLE);
    if (extra_name && !value)
        return error_set(error, "--api-key-env names a variable that is not set");
    AUTO(buffer) content = {0};
    if (file && !file_read(file, 64 * KIB, &content, error))
        return error_wrap(error, KEY_FILE_VARIABLE);
    if (value || file)
        *key = text_trimmed(value ? value : buffer_text(&content));
    return true;
}

static void withhold(struct host *host, const char *name)
{
    const char *value = variables_get(&host->environment, name);
    AUTO_FREE char *secret = text_trimmed(value ? value : "");
    host_withhold_value(host, secret);
    host_withhold(host, name);
}

bool keys_take_from_environment(struct host *host, const char *extra_name, char **key,
                                struct error *error)
{
    if (key && !find_key(host, extra_name, key, error))
        return false;
    if (extra_name)
        withhold(host, extra_name);
    for (size_t i = 0; i < COUNT_OF(key_variables); i++) {
        AUTO_FREE char *file_variable = xformat("%s_FILE", key_variables[i]);
        withhold(host, key_variables[i]);
        host_withhold(host, file_variable);
    }
    if (key && *key)
        host_withhold_value(host, *key);
    return true;
}

void keys_withhold_stored(struct host *host, json_t *file)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (file, name, value) {
        if (!text_ends_with(name, "api_key") || !json_is_string(value))
            continue;
        AUTO_FREE char *secret = text_trimmed(json_string_value(value));
        host_withhold_value(host, secret);
    }
}

static char *without_final_slashes(const char *url)
{
    size_t length = strlen(url);
    while (length && url[length - 1] == '/')
        length--;
    return xstrndup(url, length);
}

static bool has_digest(const char *text, const char *digest)
{
    AUTO_FREE char *actual = sha256_hex(text, strlen(text));
    return text_equal(actual, digest);
}

const char *keys_find_stored(const json_t *secrets, const char *endpoint,
                             const char *saved_endpoint)
{
    const char *key = json_get_text(secrets, "api_key");
    const json_t *identities = json_object_get(secrets, "provider_identity");
    const char *identity = json_get_text(identities, "api_key");
    AUTO_FREE char *wanted = without_final_slashes(endpoint);
    AUTO_FREE char *lowered = text_lowered(wanted);
    AUTO_FREE char *saved = without_final_slashes(saved_endpoint);
    bool valid = identities ? has_digest(lowered, identity) || has_digest(wanted, identity)
                            : text_equal_folded(wanted, saved);
    return valid && !text_is_empty(key) ? key : NULL;
}

void keys_erase(const struct host *host, char **environment)
{
    for (; *environment; environment++) {
        AUTO_FREE char *name = variable_name(*environment);
        if (strings_contain(&host->secret_names, name) && strchr(*environment, '=')) {
            char *value = *environment + strlen(name) + 1;
            memset(value, 0, strlen(value));
        }
    }
}
