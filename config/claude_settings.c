#include "config/claude_settings.h"

#include <string.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/route.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "config/claude_rules.h"
#include "config/claude_salvage.h"
#include "config/settings.h"
#include "sandbox/plan/sensitive.h"

enum {
    MAX_VALUES = 8192,
    SHOWN_LENGTH = 100,
};

/* The reading of one file. */
struct source {
    struct claude_settings *claude;
    /* The host is NULL for a file of which only the restrictions count. */
    const struct host *host;
    /* Where its paths start, as `claude_rule_translate` takes it. */
    const char *base;
    struct strings unused;
};

static void source_release(struct source *source)
{
    strings_release(&source->unused);
}

/* `reason` may be NULL. */
static void leave_out(struct source *source, const char *name, const char *reason)
{
    AUTO_FREE char *shown = text_first_line(name, SHOWN_LENGTH);
    AUTO_FREE char *item = reason ? xformat("%s (%s)", shown, reason) : xstrdup(shown);
    strings_add_once(&source->unused, item);
}

static json_t *part_of(struct claude_settings *claude, const char *key, json_type type)
{
    if (!claude->translation)
        claude->translation = json_object();
    return json_ensure(claude->translation, key, type);
}

static void add_rules(struct source *source, enum verdict verdict, json_t *given)
{
    AUTO_JSON json_t *rules = json_is_array(given) ? json_incref(given) : json_pack("[O]", given);
    json_t *list = json_ensure(part_of(source->claude, "permissions", JSON_OBJECT),
                               verdict_name(verdict), JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        AUTO_FREE char *text = json_as_text(rule);
        const char *reason = json_is_string(rule)
                                 ? claude_rule_translate(list, text, verdict, source->base)
                                 : "not a rule";
        if (!reason)
            continue;
        AUTO_FREE char *name = xformat("%s %s", verdict_name(verdict), text);
        leave_out(source, name, reason);
    }
}

static void add_mode(struct source *source, const json_t *value)
{
    static const char *const modes[][2] = {{"plan", "plan"},
                                           {"default", "default"},
                                           {"manual", "default"},
                                           {"dontAsk", "default"},
                                           {"auto", "confined"},
                                           {"acceptEdits", "acceptEdits"},
                                           {"bypassPermissions", "auto"}};
    AUTO_FREE char *name = json_as_text(value);
    if (text_equal_folded(name, "dontAsk"))
        leave_out(source, "defaultMode dontAsk", "dgc asks instead");
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (text_equal_folded(name, modes[i][0])) {
            strings_add(&source->claude->modes, modes[i][1]);
            return;
        }
    }
    leave_out(source, "defaultMode", "no such mode");
}

/* A grant that the planner refuses would stop every command. */
static bool can_grant(const struct host *host, const char *directory)
{
    AUTO_FREE char *path = path_expand(directory, host->project, host->home);
    AUTO_FREE char *real = route_locate(path);
    return real && !path_within(host->home, real) && !path_within(real, host->state) &&
           !path_within(real, "/proc") && !path_within(real, "/dev");
}

static void add_directories(struct source *source, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        AUTO_FREE char *directory = json_as_text(item);
        AUTO_FREE char *name = xformat("additionalDirectories %s", directory);
        if (json_string_length(item) && can_grant(source->host, directory))
            json_array_append(part_of(source->claude, "sandbox_write_allow", JSON_ARRAY), item);
        else
            leave_out(source, name, "cannot be granted");
    }
}

static void add_permissions(struct source *source, json_t *permissions)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (permissions, key, value) {
        AUTO_FREE char *name = xformat("permissions.%s", key);
        bool is_list = json_is_array(value);
        if (json_is_null(value) || (is_list && !json_array_size(value)))
            continue;
        if (text_equal(key, "deny"))
            add_rules(source, VERDICT_DENY, value);
        else if (text_equal(key, "ask"))
            add_rules(source, VERDICT_ASK, value);
        else if (source->host && is_list && text_equal(key, "allow"))
            add_rules(source, VERDICT_ALLOW, value);
        else if (source->host && is_list && text_equal(key, "additionalDirectories"))
            add_directories(source, value);
        else if (source->host && text_equal(key, "defaultMode"))
            add_mode(source, value);
        else
            leave_out(source, name, NULL);
    }
}

static void leave_out_handler(struct source *source, const char *event, const json_t *handler)
{
    const char *type = json_get_text(handler, "type");
    const char *shell = json_get_text(handler, "shell");
    AUTO_FREE char *name = xformat("hooks.%s", event);
    AUTO_FREE char *kind = NULL;
    if (type && !text_equal(type, "command"))
        kind = xformat("type %.20s", type);
    else if (shell && !text_equal(shell, "bash"))
        kind = xformat("shell %.20s", shell);
    leave_out(source, name, kind);
}

/* Each handler gets an entry of its own, so that a faulty one costs no other. */
static void add_handler(struct source *source, const char *event, json_t *entry, json_t *handler)
{
    AUTO_JSON json_t *single = json_copy(entry);
    json_object_set_new(single, "hooks", json_pack("[O]", handler));
    AUTO_JSON json_t *events = json_pack("{s[O]}", event, single);
    AUTO(hooks) trial = {0};
    AUTO(strings) warnings = {0};
    AUTO(error) fault = {0};
    if (!hooks_read(&trial, events, &warnings, &fault)) {
        const char *cause = strstr(fault.message, ": ");
        AUTO_FREE char *name = xformat("a %s hook", event);
        leave_out(source, name, cause ? cause + 2 : fault.message);
        return;
    }
    if (!trial.count) {
        leave_out_handler(source, event, handler);
        return;
    }
    json_t *list = json_ensure(part_of(source->claude, "hooks", JSON_OBJECT), event, JSON_ARRAY);
    /* Claude Code runs a hook once, although both files have it. */
    if (!json_list_has(list, single))
        json_array_append(list, single);
}

static void add_hooks(struct source *source, json_t *events)
{
    const char *event = NULL;
    json_t *entries = NULL;
    json_object_foreach (events, event, entries) {
        AUTO_FREE char *name = xformat("hooks.%s", event);
        if (!json_is_array(entries))
            leave_out(source, name, "not a list");
        for (size_t i = 0; i < json_array_size(entries); i++) {
            json_t *entry = json_array_get(entries, i);
            const json_t *handlers = json_object_get(entry, "hooks");
            if (!json_is_array(handlers))
                leave_out(source, name, "an entry without a \"hooks\" list");
            for (size_t j = 0; j < json_array_size(handlers); j++)
                add_handler(source, event, entry, json_array_get(handlers, j));
        }
    }
}

/* Such a variable sets up Claude Code itself, and would pass for a setting that works. */
static bool is_for_claude(const char *variable)
{
    static const char *const names[] = {"BASH_DEFAULT_TIMEOUT_MS",
                                        "BASH_MAX_TIMEOUT_MS",
                                        "BASH_MAX_OUTPUT_LENGTH",
                                        "MCP_TIMEOUT",
                                        "MCP_TOOL_TIMEOUT",
                                        "MAX_THINKING_TOKENS",
                                        NULL};
    return text_after(variable, "ANTHROPIC_") || text_after(variable, "CLAUDE_CODE_") ||
           text_in(variable, names);
}

static void add_variables(struct source *source, json_t *variables)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (variables, key, value) {
        AUTO_FREE char *name = xformat("env.%s", key);
        AUTO_FREE char *text = json_as_text(value);
        bool is_plain = json_is_string(value) || json_is_number(value) || json_is_boolean(value);
        if (is_for_claude(key))
            leave_out(source, name, NULL);
        else if (!is_plain || !*key || key[strspn(key, SHELL_NAME_CHARACTERS)])
            leave_out(source, name, "not a variable");
        else if (sensitive_variable(key) || text_equal(key, "PATH"))
            leave_out(source, name, "decides what code runs");
        else
            json_set_text(part_of(source->claude, CLAUDE_VARIABLES, JSON_OBJECT), key, text);
    }
}

static void add_member(struct source *source, const char *key, json_t *value)
{
    struct claude_settings *claude = source->claude;
    if (json_is_null(value) || text_equal(key, "$schema"))
        return;
    if (text_equal(key, "permissions") && json_is_object(value)) {
        add_permissions(source, value);
    } else if (source->host && text_equal(key, "hooks") && json_is_object(value)) {
        add_hooks(source, value);
    } else if (source->host && text_equal(key, "env") && json_is_object(value)) {
        add_variables(source, value);
    } else if (source->host && text_equal(key, "disableAllHooks") && json_is_boolean(value)) {
        claude->disables_hooks = json_is_true(value);
    } else if (source->host && text_equal(key, "disabledMcpjsonServers") && json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            strings_push(&claude->disabled_servers, json_as_text(json_array_get(value, i)));
    } else {
        leave_out(source, key, NULL);
    }
}

static size_t count_values(json_t *value)
{
    size_t count = 1;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member)
        count += count_values(member);
    for (size_t i = 0; i < json_array_size(value); i++)
        count += count_values(json_array_get(value, i));
    return count;
}

/* An empty file has no settings, as in Claude Code. After a fault, the root is empty too. */
static bool read_file(struct document *file, const char *directory, const char *name,
                      struct error *error)
{
    if (document_read(file, directory, name, error) && count_values(file->root) <= MAX_VALUES)
        return true;
    json_release(&file->root);
    file->root = json_object();
    if (!error->message)
        error_set(error, "%s has more than the limit of %d values", file->path, MAX_VALUES);
    return file->is_blank;
}

static void name_unused(const struct source *source, const char *name)
{
    AUTO_FREE char *names = strings_join(&source->unused, ", ");
    if (source->unused.count)
        strings_format(&source->claude->unused, "%s in %s", names, name);
}

static void add_file(struct source *source, struct document *file, const char *root,
                     const char *name, struct strings *notices)
{
    AUTO(error) fault = {0};
    if (!read_file(file, root, name, &fault)) {
        size_t count = 0;
        json_decref(file->root);
        file->root = claude_salvage(buffer_text(&file->bytes), MAX_VALUES, &count);
        source->claude->is_damaged = true;
        strings_format(notices,
                       "%s. Until you correct it, dgc uses only the deny and ask rules that it can "
                       "make out there (%zu), and some may be missing.",
                       fault.message, count);
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (file->root, key, value)
        add_member(source, key, value);
}

void claude_settings_add(struct claude_settings *claude, struct document *file, const char *root,
                         const char *name, const struct host *host, struct strings *notices)
{
    AUTO(source) source = {.claude = claude, .host = host};
    add_file(&source, file, root, name, notices);
    name_unused(&source, name);
}

void claude_settings_add_nested(struct claude_settings *claude, const char *root,
                                const char *folder, struct strings *notices)
{
    static const char *const names[] = {".claude/settings.json", ".claude/settings.local.json"};
    AUTO_FREE char *escaped = glob_escape(folder);
    AUTO_FREE char *base = xformat("./%s", escaped);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO(document) file = {0};
        AUTO(source) source = {.claude = claude, .base = base};
        AUTO_FREE char *name = path_join(folder, names[i]);
        AUTO_FREE char *shown = xformat("%s (below the top, only deny and ask rules count)", name);
        add_file(&source, &file, root, name, notices);
        name_unused(&source, shown);
    }
}

void claude_settings_add_personal(struct claude_settings *claude, const char *home,
                                  struct strings *notices)
{
    AUTO(document) file = {0};
    AUTO(source) source = {.claude = claude, .base = "~/.claude"};
    add_file(&source, &file, home, ".claude/settings.json", notices);
    name_unused(&source, "~/.claude/settings.json");
}

/* Claude Code counts a server's timeout in milliseconds, and ignores one below a second. */
static void add_server(struct source *source, const char *name, json_t *entry)
{
    json_t *copy = json_copy(entry);
    const json_t *timeout = json_object_get(entry, "timeout");
    json_object_del(copy, "timeout");
    if (json_number_value(timeout) >= 1000) {
        json_object_set_new(copy, "timeout", json_real(json_number_value(timeout) / 1000));
    } else if (timeout) {
        AUTO_FREE char *member = xformat("the timeout of %s", name);
        leave_out(source, member, "below 1000 ms");
    }
    json_object_set_new(part_of(source->claude, CLAUDE_SERVERS, JSON_OBJECT), name, copy);
}

void claude_settings_add_servers(struct claude_settings *claude, struct document *file,
                                 const char *root, struct strings *notices)
{
    AUTO(error) fault = {0};
    if (!read_file(file, root, ".mcp.json", &fault))
        strings_format(notices, "%s. None of its servers starts.", fault.message);
    AUTO(source) source = {.claude = claude};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (file->root, key, value) {
        if (!text_equal(key, "$schema") &&
            !(text_equal(key, CLAUDE_SERVERS) && json_is_object(value)))
            leave_out(&source, key, "servers belong in an object \"" CLAUDE_SERVERS "\"");
    }
    json_object_foreach (json_object_get(file->root, CLAUDE_SERVERS), key, value) {
        if (strings_contain(&claude->disabled_servers, key))
            leave_out(&source, key, "in disabledMcpjsonServers");
        else if (!json_is_object(value))
            leave_out(&source, key, "not an object");
        else
            add_server(&source, key, value);
    }
    name_unused(&source, ".mcp.json");
}

void claude_settings_release(struct claude_settings *claude)
{
    json_release(&claude->translation);
    strings_release(&claude->modes);
    strings_release(&claude->unused);
    strings_release(&claude->disabled_servers);
}
