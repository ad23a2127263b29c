/* The interpreter behind the python tool. It runs outside the sandbox, and only while that is off.
 */
#ifndef AGENT_TOOLS_PYTHON_H
#define AGENT_TOOLS_PYTHON_H

#include "agent/tool_api/tool.h"

/* Zeroed, none runs. */
struct interpreter {
    struct command command;
    /* The call that it works for, borrowed; or NULL. */
    struct tool_use *use;
    /* Static; why that was interrupted, or NULL. */
    const char *interruption;
    struct watch timer;
};

void interpreter_release(struct interpreter *interpreter);

#endif
