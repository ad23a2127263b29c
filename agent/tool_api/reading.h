/* Decides whether a command of plan mode or of a review runs unasked, because it only reads. */
#ifndef AGENT_TOOL_API_READING_H
#define AGENT_TOOL_API_READING_H

#include "agent/tool_api/tool.h"

/* Sets the use's `reading_sandbox` and `reading_obstacle`, for its arguments as they are now. */
void reading_examine(struct tool_use *use);

#endif
