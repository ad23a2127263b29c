#include "config/project.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "config/document.h"
#include "config/trust.h"

/* Applies the one key to a copy of the settings that it could loosen, and compares the two. */
bool project_settings_only_tighten(const struct settings *current, const char *key, json_t *value)
{
    static const char *const comparable[] = {"sandbox",
                                             "sandbox_read_only",
                                             "sandbox_network",
                                             "sandbox_protect",
                                             "sandbox_hide",
                                             "sandbox_limits",
                                             "sandbox_cache",
                                             "mode",
                                             NULL};
    if (!text_in(key, comparable))
        return (json_is_array(value) && !json_array_size(value)) ||
               (json_is_object(value) && !json_object_size(value));
    AUTO(settings) trial = settings_as_tight_as(current);
    AUTO(strings) warnings = {0};
    AUTO_JSON json_t *single = json_pack("{sO}", key, value);
    return settings_apply(&trial, single, &warnings, NULL) &&
           trial.policy.mode >= current->policy.mode && !trial.policy.keeps_cache &&
           policy_limits_cover(&current->policy, &trial.policy) &&
           trial.policy.network <= current->policy.network && trial.mode <= current->mode;
}

/* Unknown members are passed on as tightening, so that applying them gives the warning. */
static void sort_rules(json_t *permissions, json_t *tightening, json_t *loosening)
{
    AUTO_JSON json_t *others = json_copy(permissions);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_del(others, verdict_name(verdict));
    json_object_update(json_ensure(tightening, "permissions", JSON_OBJECT), others);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        json_t *list = json_object_get(permissions, verdict_name(verdict));
        if (!json_array_size(list))
            continue;
        json_t *side = json_ensure(verdict == VERDICT_ALLOW ? loosening : tightening, "permissions",
                                   JSON_OBJECT);
        json_array_extend(json_ensure(side, verdict_name(verdict), JSON_ARRAY), list);
    }
}

static void sort_keys(json_t *object, const struct settings *current, json_t *tightening,
                      json_t *loosening)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        if (text_equal(key, "permissions"))
            sort_rules(value, tightening, loosening);
        else if (settings_knows(key))
            json_object_set(project_settings_only_tighten(current, key, value) ? tightening
                                                                               : loosening,
                            key, value);
    }
}

bool project_settings_read(struct project_settings *project, const char *folder,
                           struct settings *settings, struct strings *warnings, struct error *error)
{
    struct document *config = &project->files[PROJECT_CONFIG];
    struct document *permissions = &project->files[PROJECT_PERMISSIONS];
    project->tightening = json_object();
    project->loosening = json_object();
    if (!document_read(config, folder, "config.json", error) ||
        !document_read(permissions, folder, "permissions.json", error))
        return false;
    /* People write this file both with and without the key that config.json has. */
    json_t *wrapped = json_object_get(permissions->root, "permissions");
    AUTO_JSON json_t *whole = permissions->root;
    permissions->root =
        json_pack("{sO}", "permissions", wrapped && json_object_size(whole) == 1 ? wrapped : whole);
    if (!settings_check_file(config, error) || !settings_check_file(permissions, error))
        return false;
    sort_keys(config->root, settings, project->tightening, project->loosening);
    sort_keys(permissions->root, settings, project->tightening, project->loosening);
    return settings_apply(settings, project->tightening, warnings, error);
}

/* Lists add up, and what `own` has stays. */
static void merge_beneath(json_t *own, json_t *other)
{
    json_array_extend(own, other);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (other, key, value) {
        json_t *present = json_object_get(own, key);
        /* A config file may give a list of one as a string. */
        if (json_string_length(present) && json_is_array(value))
            json_object_set_new(own, key, json_pack("[O]", present));
        present = json_object_get(own, key);
        if (present && json_typeof(present) == json_typeof(value))
            merge_beneath(present, value);
        else
            json_object_set_new(own, key, json_deep_copy(value));
    }
}

/* The tightest mode of any file applies at once, so that a second file cannot undo the first. */
static void sort_modes(const struct project_settings *project, const struct strings *modes,
                       enum permission_mode current, json_t *tightening, json_t *loosening)
{
    const json_t *own = json_object_get(project->files[PROJECT_CONFIG].root, "mode");
    bool has_own = json_string_length(own);
    enum permission_mode mode = current;
    for (size_t i = 0; i < modes->count; i++) {
        permission_mode_parse(modes->items[i], &mode);
        if (mode > current)
            continue;
        current = mode;
        json_set_text(tightening, "mode", modes->items[i]);
    }
    if (has_own)
        permission_mode_parse(json_string_value(own), &mode);
    if (mode > current)
        json_set_text(loosening, "mode", permission_mode_name(mode));
}

static void read_claude_files(struct project_settings *project, const struct host *host,
                              struct claude_settings *claude, struct strings *warnings)
{
    claude_settings_add(claude, &project->files[PROJECT_CLAUDE_SHARED], project->root,
                        ".claude/settings.json", host, warnings);
    claude_settings_add(claude, &project->files[PROJECT_CLAUDE_LOCAL], project->root,
                        ".claude/settings.local.json", host, warnings);
    /* Only hooks of the same files are meant. The user's own may be guards. */
    if (claude->disables_hooks) {
        json_object_del(claude->translation, "hooks");
        strings_add(warnings, "disableAllHooks stops the hooks in the project's .claude/. Those in "
                              "dgc's own settings still run.");
    }
    claude_settings_add_servers(claude, &project->files[PROJECT_CLAUDE_SERVERS], project->root,
                                warnings);
    strings_extend(&project->unused, &claude->unused);
    project->is_damaged = claude->is_damaged;
}

/* A folder without the files gets an entry too, since a command may have deleted them. */
static bool apply_nested(struct project_settings *project, const struct host *host,
                         struct settings *settings, struct strings *warnings, struct error *error)
{
    project->nested = json_object();
    AUTO_FREE char *directory = xstrdup(host->directory);
    for (; !text_is_empty(path_below(directory, host->project));
         replace_text(&directory, path_parent(directory))) {
        AUTO(claude_settings) claude = {0};
        claude_settings_add_nested(&claude, host->project, path_below(directory, host->project),
                                   warnings);
        strings_extend(&project->unused, &claude.unused);
        project->is_damaged |= claude.is_damaged;
        AUTO_FREE char *folder = path_join(directory, ".claude");
        AUTO_JSON json_t *key = json_text(folder);
        json_t *tightening = json_ensure(project->nested, json_string_value(key), JSON_OBJECT);
        json_object_update(tightening, claude.translation);
        if (claude.translation && !settings_apply(settings, tightening, warnings, error))
            return false;
    }
    return true;
}

bool project_settings_read_others(struct project_settings *project, const char *root,
                                  const struct host *host, struct settings *settings,
                                  struct strings *warnings, struct error *error)
{
    AUTO(claude_settings) claude = {0};
    project->root = xstrdup(root);
    trust_list_places(root, TRUST_PROMPTS, &project->prompt_folders);
    read_claude_files(project, host, &claude, warnings);
    if (text_equal(root, host->project) && !apply_nested(project, host, settings, warnings, error))
        return false;
    if (!claude.translation && !claude.modes.count)
        return true;
    AUTO_JSON json_t *tightening = json_object();
    AUTO_JSON json_t *loosening =
        claude.translation ? json_copy(claude.translation) : json_object();
    json_object_del(loosening, "permissions");
    sort_rules(json_object_get(claude.translation, "permissions"), tightening, loosening);
    sort_modes(project, &claude.modes, settings->mode, tightening, loosening);
    if (json_object_get(tightening, "mode"))
        json_object_del(project->tightening, "mode");
    merge_beneath(project->tightening, tightening);
    merge_beneath(project->loosening, loosening);
    /* Together the files may pass a limit that each of them keeps. */
    if (!settings_check(project->loosening, &project->refusal))
        error_wrap(&project->refusal, "%s cannot be trusted", root);
    return settings_apply(settings, tightening, warnings, error);
}

bool project_settings_have_others(const struct project_settings *project)
{
    bool found = project->prompt_folders.count > 0;
    for (enum project_file i = PROJECT_CLAUDE_SHARED; i < PROJECT_FILE_COUNT; i++)
        found = found || project->files[i].bytes.length;
    return found;
}

static bool is_unchanged(const struct document *document)
{
    AUTO(buffer) now = {0};
    file_read(document->path, DOCUMENT_MAX_SIZE, &now, NULL);
    return buffer_equal(&now, &document->bytes);
}

static bool report_change(const struct project_settings *project, struct error *error)
{
    return error_set(error,
                     "the set-up of %s changed since dgc started, which ends any trust in it. "
                     "Restart dgc to review it",
                     project->root);
}

bool project_settings_take_digest(struct project_settings *project, struct error *error)
{
    if (project->digest || project->refusal.message)
        return true;
    replace_text(&project->scripts_digest,
                 trust_digest(project->root, TRUST_SCRIPTS, &project->refusal));
    AUTO_FREE char *digest =
        project->scripts_digest ? trust_digest(project->root, TRUST_ALL, &project->refusal) : NULL;
    AUTO(strings) folders = {0};
    trust_list_places(project->root, TRUST_PROMPTS, &folders);
    bool is_same = strings_equal(&folders, &project->prompt_folders);
    for (size_t i = 0; i < PROJECT_FILE_COUNT; i++)
        is_same = is_same && is_unchanged(&project->files[i]);
    if (!is_same)
        return report_change(project, error);
    project->digest = take_text(&digest);
    return true;
}

bool project_settings_need_trust(const struct project_settings *project)
{
    return !project->trusted && json_object_size(project->loosening) > 0;
}

static bool check_parts(const struct project_settings *project, enum trust_part parts,
                        const char *expected, struct error *error)
{
    if (project->refusal.message)
        return error_set(error, "%s", project->refusal.message);
    AUTO_FREE char *digest = trust_digest(project->root, parts, error);
    if (!digest)
        return false;
    return text_equal(digest, expected) || report_change(project, error);
}

bool project_settings_check_all(const struct project_settings *project, struct error *error)
{
    return check_parts(project, TRUST_ALL, project->digest, error);
}

/* Skills can bring megabytes. Without any, watching would cost more than it saves. */
bool project_settings_follow(struct project_settings *project, struct error *error)
{
    if (project->prompt_folders.count)
        watcher_start(&project->watcher);
    if (!watcher_begin(&project->watcher, &project->reads))
        return true;
    bool is_same = project_settings_check_all(project, error);
    if (!is_same)
        watcher_repeat(&project->watcher);
    watcher_end(&project->watcher);
    return is_same;
}

bool project_settings_trusted_now(const struct project_settings *project, struct error *error)
{
    if (!project->trusted)
        return error_set(error,
                         "the project is not trusted. Review it with /trust, or pass --trust");
    return project_settings_check_all(project, error);
}

bool project_settings_check(const struct project_settings *project, struct error *error)
{
    return check_parts(project, TRUST_SCRIPTS, project->scripts_digest, error);
}

static void add_own_variables(const struct project_settings *project, const struct host *host,
                              struct strings *variables)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(project->loosening, CLAUDE_VARIABLES), name, value) {
        AUTO_FREE char *entry = xformat("%s=%s", name, json_string_value(value));
        if (!host_variable_holds_key(host, entry))
            variables_set(variables, name, json_string_value(value));
    }
}

void project_settings_list_variables(const struct project_settings *project,
                                     const struct host *host, struct strings *variables)
{
    variables_set_all(variables, &host->environment);
    add_own_variables(project, host, variables);
    variables_set(variables, "CLAUDE_PROJECT_DIR", project->root);
}

static void warn_of_unset(const char *server, const struct strings *names, const struct host *host,
                          struct strings *warnings)
{
    for (size_t i = 0; i < names->count; i++)
        strings_format(
            warnings, "MCP server %s: ${%s} stays as written, since %s.", server, names->items[i],
            strings_contain(&host->secret_names, names->items[i]) ? "no server gets the model's key"
                                                                  : "it is not set");
}

/* A faulty server is left out, and the others start. */
static void accept_servers(const struct project_settings *project, const struct host *host,
                           struct settings *settings, struct strings *warnings)
{
    AUTO(strings) variables = {0};
    project_settings_list_variables(project, host, &variables);
    const json_t *own = json_object_get(project->loosening, "mcp_servers");
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (json_object_get(project->loosening, CLAUDE_SERVERS), name, entry) {
        AUTO(expansion) expansion = {.variables = &variables};
        AUTO(error) fault = {0};
        AUTO_JSON json_t *single =
            json_pack("{s{so}}", "mcp_servers", name, expansion_of_server(&expansion, entry));
        if (json_object_get(own, name)) {
            strings_format(warnings, "MCP server %s: .dgc/config.json outranks .mcp.json.", name);
        } else if (!settings_check(single, &fault)) {
            strings_format(warnings, "A server of .mcp.json is left out: %s.", fault.message);
        } else {
            warn_of_unset(name, &expansion.unset, host, warnings);
            settings_apply(settings, single, warnings, NULL);
        }
    }
}

static void mark_as_projects(struct settings *settings, size_t own_hooks,
                             const struct mcp_settings *own_servers)
{
    for (size_t i = own_hooks; i < settings->hooks.count; i++)
        settings->hooks.items[i].from_project = true;
    for (struct mcp_settings *server = settings->mcp_servers; server != own_servers;
         server = server->next)
        server->from_project = true;
}

bool project_settings_accept(struct project_settings *project, const struct host *host,
                             struct settings *settings, struct strings *warnings,
                             struct error *error)
{
    const struct mcp_settings *own_servers = settings->mcp_servers;
    project->trusted = true;
    add_own_variables(project, host, &settings->variables);
    accept_servers(project, host, settings, warnings);
    mark_as_projects(settings, settings->hooks.count, own_servers);
    return project_settings_apply(project, project->loosening, settings, warnings, error);
}

bool project_settings_apply(struct project_settings *project, json_t *loosening,
                            struct settings *settings, struct strings *warnings,
                            struct error *error)
{
    size_t own_hooks = settings->hooks.count;
    const struct mcp_settings *own_servers = settings->mcp_servers;
    const struct strings *allowed = &settings->rules.lists[VERDICT_ALLOW];
    AUTO(strings) own_rules = {0};
    strings_extend(&own_rules, allowed);
    project->own_mode = settings->mode;
    bool applied = settings_apply(settings, loosening, warnings, error);
    project->granted_mode = settings->mode;
    for (size_t i = own_rules.count; i < allowed->count; i++) {
        if (!strings_contain(&own_rules, allowed->items[i]))
            strings_add(&project->granted_rules, allowed->items[i]);
    }
    mark_as_projects(settings, own_hooks, own_servers);
    return applied;
}

void project_settings_release(struct project_settings *project)
{
    read_set_release(&project->reads);
    watcher_release(&project->watcher);
    free_pointer(&project->root);
    strings_release(&project->prompt_folders);
    strings_release(&project->unused);
    strings_release(&project->granted_rules);
    for (size_t i = 0; i < PROJECT_FILE_COUNT; i++)
        document_release(&project->files[i]);
    free_pointer(&project->scripts_digest);
    json_release(&project->tightening);
    json_release(&project->nested);
    json_release(&project->loosening);
    free_pointer(&project->digest);
    error_release(&project->refusal);
}
