/* The slash command for MCP servers. */
#include <string.h>

#include "agent/mcp/servers.h"
#include "base/text.h"
#include "tui/slash/command.h"

enum {
    SHOWN_TOOLS = 12
};

static void describe(const struct mcp_server *server, struct buffer *out)
{
    AUTO_FREE char *summary = mcp_server_summary(server);
    AUTO(strings) names = {0};
    for (const struct mcp_tool *tool = server->tools; tool; tool = tool->next) {
        if (tool->is_listed)
            strings_add(&names, tool->own_name);
    }
    AUTO_FREE char *tools = strings_summary(&names, SHOWN_TOOLS);
    buffer_format(out, "%s\n", summary);
    if (server->state == MCP_READY && server->rpc.version)
        buffer_format(out, "  MCP %s, %zu tool%s: %s\n", server->rpc.version, names.count,
                      names.count == 1 ? "" : "s", tools);
    if (server->state != MCP_STARTING && server->last_error)
        buffer_format(out, "  %s\n", server->last_error);
}

static void on_settled(void *data)
{
    *(bool *)data = true;
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    struct mcp_servers *servers = agent_context(shell->agent)->servers;
    const char *name = text_after(words, "restart ");
    if (*words && !name)
        return slash_misuse(&mcp_command, error);
    if (name && !mcp_reset(servers, name + strspn(name, " ")))
        return error_set(error, "There is no MCP server called %s. /mcp lists them.", name);
    bool settled = false;
    if (mcp_start(servers, false, on_settled, &settled) && shell->view.await)
        shell->view.await(shell->view.data, "Starting MCP servers", &settled);
    while (!shell->view.await && !shell->exiting && watch_is_active(&servers->waiting))
        loop_step(shell->loop);
    mcp_stop_waiting(servers);
    for (const struct mcp_server *server = servers->first; server; server = server->next)
        describe(server, out);
    if (!servers->first)
        buffer_add_text(out,
                        "There is no MCP server. They are set in \"mcp_servers\" in the config.\n");
    return true;
}

const struct slash_command mcp_command = {
    "/mcp",
    "[restart NAME]",
    "start the MCP servers, and list them",
    run,
    (const char *const[]){"restart", NULL},
    true,
};
