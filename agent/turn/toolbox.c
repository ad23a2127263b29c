#include "agent/turn/toolbox.h"

#include "agent/mcp/servers.h"
#include "base/text.h"

const struct tool *toolbox_find(const struct context *context, const char *name)
{
    for (const struct tool *const *tool = context->tools; *tool; tool++) {
        if (text_equal((*tool)->name, name))
            return *tool;
    }
    return context->servers ? mcp_find_tool(context->servers, name) : NULL;
}

json_t *toolbox_schemas(const struct context *context)
{
    const char *const *denied = permissions_sandbox_denials(context->config->settings.policy.mode);
    json_t *schemas = json_array();
    for (const struct tool *const *entry = context->tools; *entry; entry++) {
        const struct tool *tool = *entry;
        if (!text_in(tool->rule_name, denied) && !(tool->refusal && tool->refusal(context)))
            json_array_append_new(schemas, tool_schema(tool));
    }
    if (context->servers)
        mcp_add_schemas(context->servers, schemas);
    return schemas;
}
