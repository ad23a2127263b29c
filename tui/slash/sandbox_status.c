#include "tui/slash/sandbox_status.h"

#include "sandbox/report/brief.h"
#include "sandbox/traits.h"
#include "tui/status.h"

static void list_outsiders(const struct settings *settings, struct strings *gaps)
{
    AUTO(strings) servers = {0};
    shell_list_unconfined(settings, &servers, &servers);
    if (settings->engine)
        strings_format(gaps, "%s, which takes the turns and is NOT WRAPPED by this sandbox",
                       settings->engine);
    if (servers.count)
        strings_push(gaps, brief_list("unconfined MCP servers: ", &servers, "/mcp"));
}

static void write_gaps(const struct config *config, const struct status *status, struct buffer *out)
{
    const struct policy *policy = &config->settings.policy;
    AUTO(strings) gaps = {0};
    list_outsiders(&config->settings, &gaps);
    if (!traits_of(policy).has_own_files)
        strings_add(&gaps, "dgc's file tools, on a path outside the project that you allow");
    if (!status->failure)
        brief_list_gaps(policy, &config->host, &gaps);
    strings_add(&gaps, "what the model reads, which goes to its endpoint");
    brief_write_rows("Not covered", &gaps, out);
}

static void write_off(const struct settings *settings, const struct status *status,
                      struct buffer *out)
{
    AUTO(strings) gaps = {0};
    strings_add(&gaps, "everything: commands can write, read and reach all that you can");
    list_outsiders(settings, &gaps);
    brief_write_rows("Not covered", &gaps, out);
    buffer_format(out, "/sandbox on would use the backend %s, with the network %s.\n",
                  status->backend, status->network ? "on" : "off");
}

void sandbox_status_write(const struct shell *shell, struct buffer *out)
{
    const struct config *config = shell->config;
    if (!shell->view.choose) {
        shell_write_status(shell, true, out);
        return;
    }
    AUTO(status) status = {0};
    status_gather(&status, shell->loop, agent_sandbox(shell->agent), &config->host);
    status_write_summary(&status, out);
    if (config->settings.policy.mode == SANDBOX_OFF) {
        write_off(&config->settings, &status, out);
        return;
    }
    if (status.failure)
        buffer_add_text(out, status_nothing_runs);
    else
        brief_write_access(&config->settings.policy, &config->host, out);
    write_gaps(config, &status, out);
    buffer_add_text(out, "More: /sandbox explain, /sandbox backend, /help sandbox\n");
}

void sandbox_status_write_guarantees(const struct shell *shell, struct buffer *out)
{
    AUTO(status) status = {0};
    shell_write_status(shell, false, out);
    status_gather(&status, shell->loop, agent_sandbox(shell->agent), &shell->config->host);
    status_write_guarantees(&status, out);
}
