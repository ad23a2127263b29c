/* The interpreter behind the python tool. It runs outside the sandbox, and only while that is
 * off. */
#ifndef AGENT_TOOLS_PYTHON_H
#define AGENT_TOOLS_PYTHON_H

#include "agent/tool_api/tool.h"

/* In a zeroed interpreter no process runs. */
struct interpreter {
    struct command command;
    /* The call that the interpreter works for, borrowed, or NULL. */
    struct tool_use *use;
    /* The static reason why that call was interrupted, or NULL. */
    const char *interruption;
    struct watch timer;
};

void interpreter_release(struct interpreter *interpreter);

#endif
