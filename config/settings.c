#include "config/settings.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "base/address.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "config/api_keys.h"
#include "config/guests.h"
#include "config/limits.h"
#include "config/reading.h"

static bool read_sandbox(const struct reading *reading)
{
    enum sandbox_mode *mode = reading->field;
    enum sandbox_mode wanted = SANDBOX_ON;
    AUTO_FREE char *word = read_as_word(reading->value);
    if (!sandbox_mode_parse(word, &wanted))
        return read_expected(reading, "true, false or \"read-only\"");
    /* Plain `true` says nothing about read-only, which has its own key. */
    if (wanted != SANDBOX_ON || *mode == SANDBOX_OFF)
        *mode = wanted;
    return true;
}

/* This is read before "sandbox", so that `"sandbox": false` and `"read-only"` outrank it. */
static bool read_read_only(const struct reading *reading)
{
    enum sandbox_mode *mode = reading->field;
    bool read_only = false;
    struct reading as_switch = *reading;
    as_switch.field = &read_only;
    if (!read_switch(&as_switch))
        return false;
    if (read_only || *mode == SANDBOX_READ_ONLY)
        *mode = read_only ? SANDBOX_READ_ONLY : SANDBOX_ON;
    return true;
}

static bool read_cache(const struct reading *reading)
{
    struct policy *policy = reading->field;
    struct reading as_switch = *reading;
    as_switch.field = &policy->keeps_cache;
    if (!read_switch(&as_switch))
        return false;
    policy->requires_cache = policy->keeps_cache;
    return true;
}

static bool check_url(const char *url, struct error *error)
{
    AUTO_FREE char *lowered = text_lowered(url);
    bool web = text_after(lowered, "http://") || text_after(lowered, "https://");
    return (web && !strpbrk(url, " \t\r\n")) ||
           error_set(error, "it must be a URL such as http://localhost:11434/v1");
}

static bool read_url(const struct reading *reading)
{
    char *const *url = reading->field;
    return read_text(reading) && (!*url || check_url(*url, reading->error));
}

static bool read_backend(const struct reading *reading)
{
    static const char *const names[] = {"auto",    "bwrap",      "seatbelt", "landlock",
                                        "microvm", "kubernetes", "gate",     NULL};
    AUTO_FREE char *word = read_as_word(reading->value);
    AUTO_FREE char *name = text_lowered(word);
    if (!text_in(name, names))
        return read_expected(reading, "\"auto\" or the name of a backend, such as \"bwrap\"");
    replace_text(reading->field, take_text(&name));
    return true;
}

static bool read_mode(const struct reading *reading)
{
    AUTO_FREE char *word = read_as_word(reading->value);
    return permission_mode_parse(word, reading->field) ||
           read_expected(reading, "default, acceptEdits, confined, plan or auto");
}

static bool read_project_paths(const struct reading *reading)
{
    const struct strings *paths = reading->field;
    if (!read_paths(reading))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        if (strpbrk(paths->items[i], "*?"))
            return error_set(
                reading->error,
                "it takes paths, not patterns such as \"%s\"; name each file or its directory",
                paths->items[i]);
    }
    return true;
}

static bool read_link_paths(const struct reading *reading)
{
    struct subagent_settings *subagent = reading->field;
    struct reading paths = *reading;
    paths.field = &subagent->link_paths;
    if (!read_project_paths(&paths))
        return false;
    subagent->shares_nothing = !subagent->link_paths.count;
    return true;
}

static bool read_names(const struct reading *reading)
{
    const struct strings *names = reading->field;
    if (!read_list(reading, ", \t\n"))
        return false;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        size_t length = strspn(name, SHELL_NAME_CHARACTERS ".-");
        /* The error quotes only up to the fault, since a secret value may follow. */
        if (name[length])
            return error_set(reading->error,
                             "it takes whole variable names, and one starts \"%.*s\"",
                             (int)length + 1, name);
    }
    return true;
}

static bool read_hosts(const struct reading *reading)
{
    const struct strings *patterns = reading->field;
    if (!read_list(reading, ", "))
        return false;
    for (size_t i = 0; i < patterns->count; i++) {
        AUTO(address) address = {0};
        if (!address_parse_pattern(&address, patterns->items[i]))
            return error_set(reading->error, "it takes HOST, *.DOMAIN or HOST:PORT, not \"%s\"",
                             patterns->items[i]);
    }
    return true;
}

static bool read_remotes(const struct reading *reading)
{
    const struct strings *remotes = reading->field;
    if (!read_list(reading, ", \t\n"))
        return false;
    for (size_t i = 0; i < remotes->count; i++) {
        const char *remote = remotes->items[i];
        if (strchr("-./~", *remote) || strpbrk(remote, "*?") || strstr(remote, "::") ||
            text_after(remote, "file:"))
            return error_set(reading->error,
                             "it takes a remote's name, or an SSH or HTTP URL, not \"%s\"", remote);
        if (text_after(remote, "http") && strstr(remote, "://") && strchr(remote, '@'))
            return error_set(reading->error, "write the URL without its user and password");
    }
    return true;
}

static bool add_ports(const struct reading *reading, const json_t *item)
{
    AUTO_FREE char *words = read_as_word(item);
    AUTO(strings) pieces = {0};
    strings_split(&pieces, words, ", ");
    for (size_t i = 0; i < pieces.count; i++) {
        if (!address_parse_port(pieces.items[i]))
            return error_set(reading->error, "it takes port numbers from 1 to 65535, not %s",
                             pieces.items[i]);
        strings_add_once(reading->field, pieces.items[i]);
    }
    return true;
}

static bool read_ports(const struct reading *reading)
{
    for (size_t i = 0; i < json_array_size(reading->value); i++) {
        if (!add_ports(reading, json_array_get(reading->value, i)))
            return false;
    }
    return json_is_array(reading->value) || add_ports(reading, reading->value);
}

static bool read_base(const struct reading *reading)
{
    AUTO_FREE char *word = read_as_word(reading->value);
    bool *from_working_tree = reading->field;
    *from_working_tree = text_equal_folded(word, "working-tree");
    return *from_working_tree || text_equal_folded(word, "head") ||
           read_expected(reading, "\"head\" or \"working-tree\"");
}

static bool read_depth(const struct reading *reading)
{
    if (!read_number(reading))
        return false;
    if (*(const double *)reading->field > 1)
        strings_add_once(reading->warnings,
                         "max_subagent_depth counts as 1: a sub-agent starts no other.");
    return true;
}

static bool read_engine(const struct reading *reading)
{
    static const char *const own[] = {"dgc", "off", "none", "false", NULL};
    AUTO_FREE char *word = read_as_word(reading->value);
    AUTO_FREE char *name = text_lowered(word);
    replace_text(reading->field, text_in(name, own) ? NULL : take_text(&name));
    return true;
}

static bool read_rules(const struct reading *reading)
{
    return rules_read(reading->field, reading->value, reading->warnings, reading->error);
}

static bool read_hooks(const struct reading *reading)
{
    return hooks_read(reading->field, reading->value, reading->warnings, reading->error);
}

#define AT(member) .offset = offsetof(struct settings, member)

static const struct key keys[] = {
    {"sandbox_read_only", read_read_only, AT(policy.mode)},
    {"sandbox", read_sandbox, AT(policy.mode)},
    {"sandbox_network", read_switch, AT(policy.network)},
    {"sandbox_backend", read_backend, AT(policy.backend)},
    {"sandbox_bwrap_path", read_text, AT(policy.bwrap_path)},
    {"sandbox_env_allow", read_names, AT(policy.env_allow)},
    {"sandbox_read_allow", read_paths, AT(policy.read_allow)},
    {"sandbox_write_allow", read_paths, AT(policy.write_allow)},
    {"sandbox_protect", read_project_paths, AT(policy.protect)},
    {"sandbox_hide", read_paths, AT(policy.hide)},
    {"sandbox_socket_allow", read_paths, AT(policy.socket_allow)},
    {"sandbox_device_allow", read_paths, AT(policy.device_allow)},
    {"sandbox_toolchains", read_opposite, AT(policy.hides_toolchains)},
    {"sandbox_cache", read_cache, AT(policy)},
    {"sandbox_worktree_commit", read_switch, AT(policy.worktree_commit)},
    {"sandbox_git_remotes", read_remotes, AT(policy.git_remotes)},
    {"sandbox_git_signing", read_switch, AT(policy.git_signing)},
    {"sandbox_keep_idle", read_number, AT(keep_idle), 0.01, 1e9},
    {"sandbox_limits", read_limits, AT(policy.limits)},
    {"sandbox_network_allow", read_hosts, AT(policy.network_allow)},
    {"sandbox_localhost", read_switch, AT(policy.localhost)},
    {"sandbox_port_allow", read_ports, AT(policy.port_allow)},
    {"sandbox_port_publish", read_ports, AT(policy.port_publish)},
    {"microvm", read_microvm, AT(policy.microvm)},
    {"kubernetes", read_kubernetes, AT(policy.kubernetes)},
    {"base_url", read_url, AT(base_url)},
    {"model", read_text, AT(model)},
    {"api_key", read_text, AT(api_key)},
    {"api_mode", read_api_mode, AT(api_mode), .was_ignored = true},
    {"thinking", read_effort, AT(effort), .was_ignored = true},
    {"prompt_cache", read_switch, AT(prompt_cache), .was_ignored = true},
    {"prompt_cache_key", read_text, AT(prompt_cache_key), .was_ignored = true},
    {"provider_state", read_provider_state, .offset = 0, .was_ignored = true},
    {"context_size", read_number, AT(context_size), 256, 1e9},
    {"max_tokens", read_number, AT(max_tokens), 0, 1e9},
    {"temperature", read_number, AT(temperature), 0, 2},
    {"top_p", read_number, AT(top_p), 0, 1},
    {"mode", read_mode, AT(mode)},
    {"permissions", read_rules, AT(rules)},
    {"hooks", read_hooks, AT(hooks)},
    {"max_turns", read_number, AT(max_turns), 0, 1e9},
    {"bash_timeout", read_number, AT(bash_timeout), 0, 1e9},
    {"request_timeout", read_number, AT(request_timeout), 0, 1e9},
    {"compact_threshold", read_number, AT(compact_threshold), 0.05, 1},
    {"checkpoints", read_switch, AT(checkpoints)},
    {"notify", read_switch, AT(notify), .was_ignored = true},
    {"notify_after", read_number, AT(notify_after), 0, 1e9, .was_ignored = true},
    {"code_action", read_switch, AT(code_action)},
    {"mcp_servers", read_mcp_servers, AT(mcp_servers)},
    {"disabled_mcp_servers", read_paths, AT(disabled_mcp_servers)},
    {"subscription_engine", read_engine, AT(engine)},
    {"subscription_model", read_text, AT(engine_model)},
    {"subscription_effort", read_text, AT(engine_effort)},
    {"subagent_model", read_text, AT(subagent.model)},
    {"subagent_base_url", read_url, AT(subagent.base_url)},
    {"subagent_api_key", read_text, AT(subagent.api_key)},
    {"subagent_api_mode", read_api_mode, AT(subagent.api_mode), .was_ignored = true},
    {"subagent_worktree_root", read_text, AT(subagent.worktree_root)},
    {"subagent_link_paths", read_link_paths, AT(subagent)},
    {"subagent_base", read_base, AT(subagent.from_working_tree)},
    {"max_parallel_tasks", read_number, AT(subagent.max_parallel), 1, 64},
    {"max_subagent_depth", read_depth, AT(subagent.max_depth), 0, 64},
};

void settings_set_defaults(struct settings *settings)
{
    *settings = (struct settings){
        .policy.mode = SANDBOX_ON,
        .policy.keeps_cache = true,
        .policy.microvm = {.image = xstrdup("debian"), .memory = xstrdup("512M")},
        .policy.kubernetes = {.ready_timeout = 300, .sandbox_timeout = 600, .command_timeout = 600},
        .base_url = xstrdup("http://localhost:11434/v1"),
        .model = xstrdup("qwen3:8b"),
        .prompt_cache = true,
        .context_size = 32768,
        .max_tokens = 16384,
        .temperature = (double)NAN,
        .top_p = (double)NAN,
        .mode = MODE_DEFAULT,
        .bash_timeout = 120,
        .keep_idle = 600,
        .request_timeout = 1800,
        .compact_threshold = 0.85,
        .checkpoints = true,
        .notify = true,
        .notify_after = 10,
        .subagent = {.max_parallel = 4, .max_depth = 1},
    };
}

struct settings settings_as_tight_as(const struct settings *settings)
{
    return (struct settings){.policy = {settings->policy.mode, settings->policy.network,
                                        .limits = settings->policy.limits},
                             .mode = settings->mode};
}

static const struct key *find_key(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (text_equal(keys[i].name, name))
            return &keys[i];
    }
    return NULL;
}

struct strings *settings_list(struct settings *settings, const char *key)
{
    return (struct strings *)((char *)settings + find_key(key)->offset);
}

bool settings_knows(const char *key)
{
    return find_key(key) != NULL;
}

static bool guards_something(const struct key *key)
{
    return text_after(key->name, "sandbox") || key->read == read_rules || key->read == read_hooks;
}

/*
 * Refuses a misspelling of a known key, which could leave the user exposed. Other unknown keys may
 * belong to other versions, and are kept.
 */
static bool check_unknown(const char *name, struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(name);
    AUTO_FREE char *whole = text_lowered(trimmed);
    AUTO_FREE char *lowered = xstrndup(whole, 64);
    const struct key *meant = find_key(lowered);
    if (meant && !meant->was_ignored)
        return error_set(error, "\"%s\" is not a setting; did you mean \"%s\"?", name, lowered);
    if (text_equal(lowered, "deny") || text_equal(lowered, "ask"))
        return error_set(error, "\"%s\" belongs inside \"permissions\"", name);
    const struct key *nearest = &keys[0];
    for (size_t i = 1; i < COUNT_OF(keys); i++) {
        if (guards_something(&keys[i]) &&
            text_distance(lowered, keys[i].name) < text_distance(lowered, nearest->name))
            nearest = &keys[i];
    }
    size_t tolerance = nearest->read == read_hooks ? 1 : 2;
    if (!text_after(lowered, "sandbox") && text_distance(lowered, nearest->name) > tolerance)
        return true;
    return error_set(error, "\"%s\" is not a setting; did you mean \"%s\"?", name, nearest->name);
}

/* The mode only names the API of the service at `base_url`, as /connect saves it. */
static bool api_mode_is_the_services_own(const struct settings *settings)
{
    const char *url = settings->base_url;
    return settings->api_mode == API_OLLAMA ||
           (settings->api_mode == API_RESPONSES && strstr(url, "://" OPENAI_HOST "/")) ||
           (settings->api_mode == API_ANTHROPIC && strstr(url, "://" ANTHROPIC_HOST "/"));
}

/* A mode that the user chose follows --base-url to another service. */
static void carry_api_mode(struct settings *settings, const json_t *object)
{
    const char *url = json_get_text(object, "base_url");
    if (!text_is_empty(json_get_text(object, "api_mode"))) {
        settings->api_mode_is_bound = !text_is_empty(url);
        settings->api_mode_is_carried = false;
    } else if (settings->api_mode_is_bound && !text_is_empty(url) &&
               !api_keys_same_endpoint(url, settings->base_url)) {
        if (api_mode_is_the_services_own(settings))
            settings->api_mode = API_AUTO;
        settings->api_mode_is_carried = settings->api_mode != API_AUTO;
    }
}

static bool read_key(const struct reading *reading)
{
    const struct key *key = reading->key;
    if (!key->was_ignored)
        return key->read(reading) || error_wrap(reading->error, "\"%s\"", key->name);
    AUTO(error) fault = {0};
    struct reading lenient = *reading;
    lenient.error = &fault;
    if (!key->read(&lenient)) {
        AUTO_FREE char *warning = xformat("%s is ignored: %s.", key->name, fault.message);
        strings_add_once(reading->warnings, warning);
    }
    return true;
}

bool settings_apply(struct settings *settings, json_t *object, struct strings *warnings,
                    struct error *error)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        if (!settings_knows(name) && !check_unknown(name, error))
            return false;
    }
    carry_api_mode(settings, object);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct reading reading = {&keys[i], json_object_get(object, keys[i].name),
                                        (char *)settings + keys[i].offset, warnings, error};
        bool blank =
            json_is_null(reading.value) || text_equal(json_string_value(reading.value), "");
        bool unset = !reading.value || (blank && !text_after(keys[i].name, "sandbox"));
        if (!unset && !read_key(&reading))
            return false;
        if (!unset && reading.field == &settings->context_size)
            settings->has_context_size = true;
    }
    rules_update_policy(&settings->rules, &settings->policy);
    settings->has_model = settings->has_model || !text_is_empty(json_get_text(object, "model")) ||
                          !text_is_empty(json_get_text(object, "base_url"));
    return true;
}

bool settings_check(json_t *object, struct error *error)
{
    AUTO(settings) scratch = {0};
    AUTO(strings) warnings = {0};
    settings_set_defaults(&scratch);
    return settings_apply(&scratch, object, &warnings, error);
}

bool settings_check_file(const struct document *file, struct error *error)
{
    return document_check_version(file, "config_version", CONFIG_VERSION, error) &&
           (settings_check(file->root, error) || error_wrap(error, "%s", file->path));
}

void settings_release(struct settings *settings)
{
    policy_release(&settings->policy);

    free_pointer(&settings->base_url);
    free_pointer(&settings->model);
    free_pointer(&settings->api_key);
    free_pointer(&settings->prompt_cache_key);
    free_pointer(&settings->subagent.model);
    free_pointer(&settings->subagent.base_url);
    free_pointer(&settings->subagent.api_key);
    free_pointer(&settings->subagent.worktree_root);
    strings_release(&settings->subagent.link_paths);
    mcp_settings_free(settings->mcp_servers);
    settings->mcp_servers = NULL;
    strings_release(&settings->disabled_mcp_servers);
    free_pointer(&settings->engine);
    free_pointer(&settings->engine_model);
    free_pointer(&settings->engine_effort);
    rules_release(&settings->rules);
    strings_release(&settings->secret_files);
    strings_release(&settings->variables);
    hooks_release(&settings->hooks);
}
