#include "config/secret_settings.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "config/api_keys.h"
#include "sandbox/project.h"
#include "sandbox/traits.h"

#define ADVICE "Keep secrets in ~/.dgc or the environment instead."

enum {
    SHORTEST_TOKEN = 16
};

bool secret_settings_names_secret(const char *name)
{
    static const char *const parts[] = {"key",    "token", "secret",     "password",
                                        "passwd", "auth",  "credential", NULL};
    AUTO_FREE char *lowered = text_lowered(name);
    return text_holds_any(lowered, parts);
}

static bool is_url_with_password(const char *text)
{
    const char *scheme_end = strstr(text, "://");
    const char *authority = scheme_end ? scheme_end + strlen("://") : "";
    size_t user = strcspn(authority, "@/ ");
    return authority[user] == '@' && memchr(authority, ':', user);
}

/* `name` is the member or the option that has the value. A reference to a variable is no secret. */
static bool is_secret(const char *name, const char *value, bool is_variable)
{
    if (!*value || *value == '$')
        return false;
    const char *equals = strchr(value, '=');
    AUTO_FREE char *option = equals ? xstrndup(value, (size_t)(equals - value)) : NULL;
    return secret_settings_names_secret(name) || is_url_with_password(value) ||
           (option && !strpbrk(option, " (") && is_secret(option, equals + 1, false)) ||
           (is_variable && strlen(value) >= SHORTEST_TOKEN && !strpbrk(value, "/ "));
}

bool secret_settings_is_secret(const char *name, const char *value)
{
    return is_secret(name, value, true);
}

static bool holds_secret(const char *name, json_t *value, bool is_variable)
{
    if (json_is_string(value))
        return is_secret(name, json_string_value(value), is_variable);
    const char *option = "";
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *word = json_string_value(json_array_get(value, i));
        bool is_option = word && *word == '-';
        if (holds_secret(is_option ? "" : option, json_array_get(value, i), false))
            return true;
        option = is_option ? word : "";
    }
    bool has_variables = text_equal(name, "env") || text_equal(name, "headers");
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        if (holds_secret(key, member, has_variables))
            return true;
    }
    return false;
}

static bool file_holds_secret(struct host *host, const char *directory, const char *name)
{
    AUTO(document) document = {0};
    bool is_json = document_read(&document, directory, name, NULL);
    if (is_json)
        api_keys_withhold_stored(host, document.root);
    /* The text is searched too, for a key in a comment or in a file that is not JSON. */
    bool has_unread_text = !is_json || document.has_comments;
    return (is_json && holds_secret("", document.root, false)) ||
           (has_unread_text && strstr(buffer_text(&document.bytes), "api_key"));
}

void secret_settings_find(struct host *host, struct settings *settings)
{
    AUTO_FREE char *directory = path_join(host->project, ".dgc");
    AUTO_FREE char *real_directory = route_real_path(directory);
    AUTO(strings) names = {0};
    if (!real_directory || text_equal(real_directory, host->state))
        return;
    directory_list(AT_FDCWD, real_directory, &names);
    for (size_t i = 0; i < names.count; i++) {
        /* This also finds an editor's copies, such as config.json~. */
        if (!strstr(names.items[i], ".json") || !file_holds_secret(host, directory, names.items[i]))
            continue;
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        strings_push(&settings->secret_files, route_locate(path));
    }
}

void secret_settings_hide(const struct host *host, struct settings *settings,
                          struct strings *notices)
{
    struct policy *policy = &settings->policy;
    for (size_t i = 0; i < settings->secret_files.count; i++) {
        const char *path = settings->secret_files.items[i];
        const char *relative = path_below(path, host->project);
        AUTO_FREE char *notice = NULL;
        strings_remove_equal(&policy->hide, path);
        if (!traits_can_hide(policy)) {
            notice = xformat("%s holds a secret, which %s cannot hide from commands. " ADVICE, path,
                             traits_of(policy).backend);
        } else if (relative) {
            strings_add(&policy->hide, path);
            if (host_project_tracks(host, relative))
                notice = xformat(
                    "%s holds a secret, so it is hidden. What is committed stays readable. " ADVICE,
                    path);
        }
        if (notice)
            strings_add_once(notices, notice);
    }
}
