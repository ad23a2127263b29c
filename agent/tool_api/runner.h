/* Runs one use of a tool without blocking the loop, whichever way the tool works. */
#ifndef AGENT_TOOL_API_RUNNER_H
#define AGENT_TOOL_API_RUNNER_H

#include "agent/tool_api/tool.h"
#include "base/worker.h"

struct tool_runner {
    struct tool_use use;
    struct worker worker;
};

/* `use.finished` follows from the loop, with `use.result` filled in anew. */
void tool_runner_start(struct tool_runner *runner);
/* Makes the tool end early. `use.finished` still follows. */
void tool_runner_cancel(const struct tool_runner *runner);
void tool_runner_release(struct tool_runner *runner);

#endif
