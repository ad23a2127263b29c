#include "agent/mcp/launch.h"

#include "agent/mcp/over_http.h"
#include "agent/mcp/over_stdio.h"
#include "agent/workspace/workspace.h"
#include "base/text.h"
#include "base/variables.h"
#include "config/api_keys.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/traits.h"

static const char *const inherited[] = {"HOME",     "USER", "LOGNAME",   "PATH", "SHELL",
                                        "TMPDIR",   "TEMP", "TMP",       "LANG", "LC_ALL",
                                        "LC_CTYPE", "TERM", "COLORTERM", NULL};

void mcp_make_policy(const struct mcp_server *server, struct policy *policy)
{
    if (!server->settings->confined)
        return;
    policy_copy(policy, &server->context->config->settings.policy);
    policy_drop_services(policy);
    /* A server would run what commands left in the cache, and could leave its secrets there. */
    policy->keeps_cache = false;
    strings_release(&policy->port_publish);
    if (policy->mode == SANDBOX_OFF)
        policy->mode = SANDBOX_ON;
}

static void on_notice(void *data, const char *text)
{
    const struct mcp_server *server = data;
    if (server->state == MCP_STARTING || server->state == MCP_READY)
        context_notice(server->context, "MCP server %s: %s", server->settings->name, text);
}

static void open_sandbox(struct mcp_server *server, const struct policy *policy)
{
    struct strings *environment = &server->host.environment;
    host_copy(&server->host, server->context->host);
    for (size_t i = environment->count; !server->settings->confined && i-- > 0;) {
        AUTO_FREE char *name = variable_name(environment->items[i]);
        if (!text_in(name, inherited))
            strings_remove(environment, i);
    }
    server->sandbox = sandbox_new(server->context->loop, &server->host, policy, on_notice, server);
}

/* Only the user's own servers get stored secrets, so that a project cannot have them by taking a
 * server's name. */
static bool add_named_variables(const struct mcp_server *server, struct strings *variables,
                                struct error *error)
{
    const struct mcp_settings *settings = server->settings;
    const struct host *host = server->context->host;
    AUTO(document) secrets = {0};
    if (settings->variable_names.count && !settings->from_project &&
        !api_keys_read_secrets(&secrets, host, error))
        return false;
    const json_t *stored =
        json_object_get(json_object_get(secrets.root, "mcp_env"), settings->name);
    for (size_t i = 0; i < settings->variable_names.count; i++) {
        const char *name = settings->variable_names.items[i];
        const char *value = json_get_text(stored, name) ? json_get_text(stored, name)
                                                        : variables_get(&host->environment, name);
        if (value)
            variables_set(variables, name, value);
    }
    return true;
}

static bool gather_variables(const struct mcp_server *server, struct strings *variables,
                             struct error *error)
{
    if (!add_named_variables(server, variables, error))
        return false;
    variables_set_all(variables, &server->settings->variables);
    for (size_t i = variables->count; i-- > 0;) {
        AUTO_FREE char *name = variable_name(variables->items[i]);
        if (!sensitive_variable(name) && !text_equal_folded(name, "PATH"))
            continue;
        context_notice(server->context,
                       "MCP server %s: %s is never passed, as it decides what code runs.",
                       server->settings->name, name);
        strings_remove(variables, i);
    }
    return true;
}

static bool start_program(struct mcp_server *server, struct error *error)
{
    const struct mcp_settings *settings = server->settings;
    AUTO(policy) policy = {0};
    AUTO(strings) argv = {0};
    AUTO(strings) variables = {0};
    AUTO_FREE char *label = xformat("MCP server %s", settings->name);
    mcp_make_policy(server, &policy);
    if (traits_of(&policy).is_advisory || workspace_is_remote(&policy))
        return error_set(error,
                         "it has \"sandbox\": true, and the backend %s cannot confine a server",
                         policy.backend);
    if (!gather_variables(server, &variables, error))
        return false;
    if (!server->sandbox)
        open_sandbox(server, &policy);
    strings_add(&argv, settings->command);
    strings_extend(&argv, &settings->arguments);
    const struct unconfined_spec how = {
        &server->host,         &server->context->config->settings.policy,
        UNCONFINED_SETTING,    argv.items,
        server->host.project,  &variables,
        settings->from_project};
    if (!settings->confined && !unconfined_prepare(&server->start, &how, error)) {
        AUTO_FREE char *refusal = xstrdup(error->message);
        return server->start.request &&
               error_set(error, "%s Or confine it with \"sandbox\": true.", refusal);
    }
    const struct command_spec spec = {.script = label,
                                      .argv = argv.items,
                                      .unconfined = settings->confined ? NULL : &server->start,
                                      .sandbox = server->sandbox,
                                      .directory = server->host.project,
                                      .variables = &variables};
    return over_stdio_open(&server->rpc, server->context, spec, error);
}

bool mcp_launch(struct mcp_server *server, struct error *error)
{
    const struct mcp_settings *settings = server->settings;
    unconfined_release(&server->start);
    if (settings->from_project && !project_settings_check(&server->context->config->project, error))
        return false;
    if (!settings->url)
        return start_program(server, error);
    over_http_open(&server->rpc, server->context->loop, settings);
    return true;
}
