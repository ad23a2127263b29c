/* The hard links of an edited file that are to change with it. */
#ifndef AGENT_TOOLS_TWINS_H
#define AGENT_TOOLS_TWINS_H

#include "agent/tool_api/tool.h"

/*
 * Adds the file's other names that are ordinary files of the project, and that this use could have
 * edited by that name. It blocks, but searches the project only for a file that has several names.
 */
void twins_find(const struct tool_use *use, struct strings *twins);

#endif
