/* The tools that dgc has built in. */
#ifndef AGENT_TOOLS_TABLE_H
#define AGENT_TOOLS_TABLE_H

#include "agent/tool_api/tool.h"

/* The list ends with NULL. */
extern const struct tool *const builtin_tools[];

#endif
