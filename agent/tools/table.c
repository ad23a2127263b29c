#include "agent/tools/table.h"

/* To add a tool, define its `struct tool` in a file of this folder, and name it here. The model is
 * offered them in this order. */
#define EACH_TOOL(TOOL)                                                                            \
    TOOL(bash_tool)                                                                                \
    TOOL(bash_output_tool)                                                                         \
    TOOL(bash_kill_tool)                                                                           \
    TOOL(read_tool)                                                                                \
    TOOL(write_tool)                                                                               \
    TOOL(edit_tool)                                                                                \
    TOOL(multi_edit_tool)                                                                          \
    TOOL(apply_patch_tool)                                                                         \
    TOOL(list_tool)                                                                                \
    TOOL(download_tool)                                                                            \
    TOOL(glob_tool)                                                                                \
    TOOL(grep_tool)                                                                                \
    TOOL(web_fetch_tool)                                                                           \
    TOOL(todo_tool)                                                                                \
    TOOL(present_plan_tool)                                                                        \
    TOOL(propose_options_tool)                                                                     \
    TOOL(skill_tool)                                                                               \
    TOOL(task_tool)                                                                                \
    TOOL(python_tool)

#define DECLARE(name) extern const struct tool name;
EACH_TOOL(DECLARE)

#define LIST(name) &(name),
const struct tool *const builtin_tools[] = {EACH_TOOL(LIST) NULL};
