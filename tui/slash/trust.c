/* /trust: what the project's set-up would run and allow, and the user's answer. */
#include "config/trust.h"

#include <string.h>

#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"
#include "config/secret_settings.h"
#include "tui/slash/command.h"
#include "tui/slash/skills.h"

#define NOT_SHOWN "(not shown)"

/* The project wrote the text, so a line break in it must not start a line that passes for dgc's. */
PRINTF_LIKE(2)
static void add_item(struct buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    buffer_add_text(out, "  ");
    for (const char *at = text; *at; at++) {
        if (*at == '\n')
            buffer_add_text(out, "\\n");
        else if ((unsigned char)*at < ' ')
            buffer_format(out, "\\x%02x", *at);
        else
            buffer_add(out, at, 1);
    }
    buffer_add_text(out, "\n");
}

static void add_texts(struct strings *texts, const json_t *list)
{
    if (list && !json_is_array(list))
        strings_push(texts, json_as_text(list));
    for (size_t i = 0; i < json_array_size(list); i++)
        strings_push(texts, json_as_text(json_array_get(list, i)));
}

static void show_list(struct buffer *out, const char *heading, const json_t *list)
{
    AUTO(strings) texts = {0};
    add_texts(&texts, list);
    AUTO_FREE char *line = strings_join(&texts, ", ");
    if (!texts.count)
        return;
    buffer_format(out, "%s:\n", heading);
    add_item(out, "%s", line);
}

/* Returns the members as NAME=value, without the secrets among them. The caller frees it. */
static char *join_members(json_t *object)
{
    AUTO(strings) pairs = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        AUTO_FREE char *text = json_as_text(value);
        bool is_secret = secret_settings_names_secret(name) && !strstr(text, "${");
        strings_format(&pairs, "%s=%s", name, is_secret ? NOT_SHOWN : text);
    }
    return strings_join(&pairs, ", ");
}

static void show_other_settings(json_t *loosening, struct buffer *out)
{
    static const char *const shown_apart[] = {
        "permissions",         "hooks", "mcp_servers", CLAUDE_SERVERS, CLAUDE_VARIABLES,
        "sandbox_write_allow", NULL};
    AUTO(buffer) items = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (loosening, key, value) {
        AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        if (!text_in(key, shown_apart))
            add_item(&items, "\"%s\": %s", key, text_ends_with(key, "api_key") ? NOT_SHOWN : text);
    }
    if (items.length)
        buffer_format(out, "Settings:\n%s", items.data);
    AUTO_FREE char *variables = join_members(json_object_get(loosening, CLAUDE_VARIABLES));
    if (*variables) {
        buffer_add_text(out, "Variables for commands and hooks:\n");
        add_item(out, "%s", variables);
    }
}

static void show_hooks(const struct config *config, struct buffer *out)
{
    AUTO(hooks) hooks = {0};
    AUTO(strings) warnings = {0};
    hooks_read(&hooks, json_object_get(config->project.loosening, "hooks"), &warnings, NULL);
    if (hooks.count)
        buffer_add_text(out, "Hooks, which run unasked, in the sandbox while it is on:\n");
    for (size_t i = 0; i < hooks.count; i++) {
        const struct hook *hook = &hooks.items[i];
        add_item(out, "%s%s%s: %s", hook_event_name(hook->event), hook->matcher ? " " : "",
                 hook->matcher ? hook->matcher : "", hook->command);
    }
}

/* Says which of the user's variables the server would get. Their values are never shown. */
static void show_variables_given(const struct config *config, json_t *entry, bool expands,
                                 struct buffer *out)
{
    AUTO(strings) variables = {0};
    project_settings_list_variables(&config->project, &config->host, &variables);
    AUTO(expansion) expansion = {.variables = &variables};
    json_decref(expands ? expansion_of_server(&expansion, entry) : NULL);
    strings_remove_equal(&expansion.used, "CLAUDE_PROJECT_DIR");
    add_texts(&expansion.used, json_object_get(entry, "env_names"));
    AUTO_FREE char *used = strings_join(&expansion.used, ", ");
    AUTO_FREE char *unset = strings_join(&expansion.unset, ", ");
    AUTO_FREE char *defaulted = strings_join(&expansion.defaulted, ", ");
    if (*used)
        add_item(out, "  GETS THE VALUE of your %s", used);
    if (*unset || *defaulted)
        add_item(out, "  would get, if set and not the model's key: %s%s%s", unset,
                 *unset && *defaulted ? ", " : "", defaulted);
}

static void show_server(const struct config *config, const char *name, json_t *entry,
                        struct buffer *out)
{
    static const char *const members[] = {"env", "headers"};
    AUTO(strings) words = {0};
    add_texts(&words, json_object_get(entry, "command"));
    bool has_command = words.count;
    add_texts(&words, json_object_get(entry, "args"));
    AUTO_FREE char *command = shell_join(strings_vector(&words));
    bool is_confined = json_is_true(json_object_get(entry, "sandbox"));
    if (has_command)
        add_item(out, "%s runs %s the sandbox: %s", name, is_confined ? "in" : "OUTSIDE", command);
    if (json_object_get(entry, "url")) {
        AUTO_FREE char *url = json_as_text(json_object_get(entry, "url"));
        add_item(out, "%s connects to %s", name, url);
    }
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        AUTO_FREE char *pairs = join_members(json_object_get(entry, members[i]));
        if (*pairs)
            add_item(out, "  %s: %s", members[i], pairs);
    }
    const struct mcp_settings *own = config->settings.mcp_servers;
    while (own && !text_equal(own->name, name))
        own = own->next;
    if (own)
        add_item(out, "  replaces your own server of that name");
}

static void show_servers(const struct config *config, struct buffer *out)
{
    static const char *const keys[] = {"mcp_servers", CLAUDE_SERVERS};
    AUTO(buffer) items = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = NULL;
        json_t *entry = NULL;
        json_object_foreach (json_object_get(config->project.loosening, keys[i]), name, entry) {
            show_server(config, name, entry, &items);
            show_variables_given(config, entry, text_equal(keys[i], CLAUDE_SERVERS), &items);
        }
    }
    if (items.length)
        buffer_format(out, "MCP servers:\n%s", items.data);
}

/* Nothing is cut. What reaches furthest comes last, where it stays on a small screen. */
static void show_question(const struct config *config, const char *powers, struct buffer *out)
{
    const struct project_settings *project = &config->project;
    AUTO(strings) places = {0};
    trust_list_places(project->root, TRUST_ALL, &places);
    AUTO_FREE char *listed = strings_join(&places, ", ");
    buffer_format(out, "%s asks for this.\n", project->root);
    buffer_add_text(out, powers);
    show_list(out, "Allowed without a question",
              json_object_get(json_object_get(project->loosening, "permissions"), "allow"));
    show_list(out, "Folders that commands may write",
              json_object_get(project->loosening, "sandbox_write_allow"));
    show_hooks(config, out);
    show_other_settings(project->loosening, out);
    show_servers(config, out);
    buffer_format(out,
                  "Read any scripts that it names too. /trust yes accepts all of it, until a file "
                  "changes in %s.\n",
                  listed);
}

static bool trust(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    const struct project_settings *project = &shell->config->project;
    if (*words && !text_equal_folded(words, "yes"))
        return slash_misuse(&trust_command, error);
    if (*words && !config_trust_project(shell->config, error))
        return false;
    agent_apply_policy(shell->agent);
    AUTO_FREE char *removed = strings_join(&shell->config->removed_restrictions, ", ");
    if (*words && !config_confirm_removals(shell->config, error))
        return false;
    if (*removed && *words)
        buffer_format(out, "From the next launch on, this is no longer in force: %s\n", removed);
    else if (*removed)
        buffer_format(out,
                      "The project's settings no longer have this: %s\nIt stays in force until "
                      "/trust yes confirms that.\n",
                      removed);
    AUTO(buffer) powers = {0};
    if (!project->trusted)
        slash_write_skill_powers(shell, &powers);
    if (!project->trusted && !project_settings_need_trust(project) && !powers.length) {
        buffer_add_text(out, *removed ? "" : "The project has no settings that need trust.\n");
        return true;
    }
    if (!project->trusted)
        show_question(shell->config, buffer_text(&powers), out);
    if (!project_settings_check_all(project, error))
        return false;
    if (project->trusted)
        buffer_format(out, "%s is trusted as it is now.\n", project->root);
    return true;
}

const struct slash_command trust_command = {
    "/trust",
    "[yes]",
    "review what the project's set-up asks for, or accept it",
    trust,
    (const char *const[]){"yes", NULL},
    true,
};
