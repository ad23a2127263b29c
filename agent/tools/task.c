/* The tool that gives a piece of work to a sub-agent. */

#include "agent/tasks/task.h"

static const char *refusal(const struct context *context)
{
    if (context->role != ROLE_MAIN)
        return "only the main agent can start a sub-agent";
    return context->config->settings.subagent.max_depth < 1
               ? "max_subagent_depth is 0, which turns sub-agents off"
               : NULL;
}

static bool is_offered(const struct context *context)
{
    return !refusal(context);
}

const struct tool task_tool = {
    .name = "task",
    .rule_name = "Task",
    .action = ACTION_MANAGE,
    .description =
        "Give a self-contained piece of work to a sub-agent, in a private copy of the project as "
        "of its last commit. It sees nothing of this conversation. Its changes are merged into the "
        "project when it ends. Calls in one reply run in parallel; give them different files.",
    .parameters =
        (const struct parameter[]){
            {"description", JSON_STRING, true, .description = "A few words, for the user."},
            {"prompt", JSON_STRING, true, .description = "The whole task, with relative paths."},
            {0},
        },
    .start = task_start,
    .cancel = task_cancel,
    .release = task_release,
    .parallel = true,
    .is_offered = is_offered,
    .refusal = refusal,
    .runs_commands = true,
};
