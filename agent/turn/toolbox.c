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

/* A review is read-only for good. Any other agent's sandbox can change, and has no say here. */
static bool is_offered(const struct context *context, const struct tool *tool)
{
    if (context->role == ROLE_REVIEW &&
        text_in(tool->rule_name, permissions_sandbox_denials(SANDBOX_READ_ONLY)))
        return false;
    return !tool->is_offered || tool->is_offered(context);
}

json_t *toolbox_schemas(const struct context *context)
{
    json_t *schemas = json_array();
    for (const struct tool *const *tool = context->tools; *tool; tool++) {
        if (is_offered(context, *tool))
            json_array_append_new(schemas, tool_schema(*tool));
    }
    if (context->servers)
        mcp_add_schemas(context->servers, schemas);
    return schemas;
}
