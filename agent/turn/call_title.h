/* Puts the question about a tool call in a user's words, such as "Edit app.py?". */
#ifndef AGENT_TURN_CALL_TITLE_H
#define AGENT_TURN_CALL_TITLE_H

#include "agent/tool_api/tool.h"

/* The use's place must be resolved, and an edit previewed. The caller frees the result. */
char *call_title(const struct tool_use *use);

#endif
