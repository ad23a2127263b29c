/* The tools that one agent has: the built-in ones, and those of its MCP servers. */
#ifndef AGENT_TURN_TOOLBOX_H
#define AGENT_TURN_TOOLBOX_H

#include "agent/tool_api/tool.h"

/* Returns the tool of that name, borrowed, or NULL if there is none. */
const struct tool *toolbox_find(const struct context *context, const char *name);
/* Returns the `tools` of a request, which are the same in every mode and sandbox. The caller owns
 * the result. */
json_t *toolbox_schemas(const struct context *context);

#endif
