#include "config/project.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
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
    AUTO(settings) trial = {.policy = {.mode = current->policy.mode,
                                       .network = current->policy.network,
                                       .limits = current->policy.limits},
                            .mode = current->mode};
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

static bool read_own_folder(struct project_settings *project, const char *folder,
                            const struct settings *settings, struct error *error)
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
    return true;
}

bool project_settings_read(struct project_settings *project, const char *root,
                           struct settings *settings, struct strings *warnings, struct error *error)
{
    AUTO_FREE char *folder = path_join(root, ".dgc");
    project->root = xstrdup(root);
    trust_list_places(root, TRUST_PROMPTS, &project->prompt_folders);
    return read_own_folder(project, folder, settings, error) &&
           settings_apply(settings, project->tightening, warnings, error);
}

bool project_settings_read_copy(struct project_settings *project, const char *folder,
                                struct settings *settings, struct error *error)
{
    AUTO(strings) warnings = {0};
    return read_own_folder(project, folder, settings, error) &&
           settings_apply(settings, project->tightening, &warnings, error);
}

static bool is_unchanged(const struct document *document)
{
    AUTO(buffer) now = {0};
    file_read(document->path, DOCUMENT_MAX_SIZE, &now, NULL);
    return now.length == document->bytes.length &&
           memcmp(buffer_text(&now), buffer_text(&document->bytes), now.length) == 0;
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

bool project_settings_accept(struct project_settings *project, struct settings *settings,
                             struct strings *warnings, struct error *error)
{
    size_t own_hooks = settings->hooks.count;
    const struct mcp_settings *own_servers = settings->mcp_servers;
    project->trusted = true;
    bool applied = settings_apply(settings, project->loosening, warnings, error);
    for (size_t i = own_hooks; i < settings->hooks.count; i++)
        settings->hooks.items[i].from_project = true;
    for (struct mcp_settings *server = settings->mcp_servers; server != own_servers;
         server = server->next)
        server->from_project = true;
    return applied;
}

void project_settings_release(struct project_settings *project)
{
    free_pointer(&project->root);
    strings_release(&project->prompt_folders);
    for (size_t i = 0; i < PROJECT_FILE_COUNT; i++)
        document_release(&project->files[i]);
    free_pointer(&project->scripts_digest);
    json_release(&project->tightening);
    json_release(&project->loosening);
    free_pointer(&project->digest);
    error_release(&project->refusal);
}
