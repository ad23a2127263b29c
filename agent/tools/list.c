/* The tool that lists a directory. */
#include <string.h>

#include "agent/tool_api/tool.h"
#include "agent/workspace/workspaces.h"
#include "base/file_real.h"

enum {
    MAX_ENTRIES = 1000
};

static bool list_directory(struct tool_use *use, struct error *error)
{
    struct workspace *workspace = workspace_of(use->context);
    AUTO(strings) names = {0};
    if (!workspace->list(workspace, &use->place, &names, error))
        return false;
    for (size_t i = 0; i < names.count && i < MAX_ENTRIES; i++)
        buffer_format(&use->result.text, "%s\n", names.items[i]);
    use->result.summary = xformat("%zu entr%s", names.count, names.count == 1 ? "y" : "ies");
    buffer_format(&use->result.text, "[%s%s]", use->result.summary,
                  names.count > MAX_ENTRIES ? "; glob finds the rest" : "");
    return true;
}

const struct tool list_tool = {
    .name = "list_dir",
    .rule_name = "ListDir",
    .action = ACTION_READ,
    .description = "List one directory, ignored files too.",
    .parameters =
        (const struct parameter[]){
            {"path", JSON_STRING, false, .description = "The working directory unless given."},
            {0},
        },
    .work = list_directory,
};
