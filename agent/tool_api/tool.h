/* The table of tools. The schema that the model gets, and the checks on its arguments, come from
 * it. */
#ifndef AGENT_TOOL_API_TOOL_H
#define AGENT_TOOL_API_TOOL_H

#include "agent/jobs/command.h"
#include "agent/permissions/permissions.h"
#include "base/excerpt.h"

struct parameter {
    const char *name;
    /* JSON_STRING, JSON_REAL for a number that is not negative, JSON_TRUE for a switch, or
     * JSON_ARRAY. */
    json_type type;
    bool required;
    const char *description;
    /* For a list: the members of each object in it. */
    const struct parameter *items;
};

/* Owns its text. */
struct tool_result {
    /* For the model. */
    struct buffer text;
    /* For the user: a few words, and for an edit the hunks. */
    char *summary;
    struct buffer diff;
    /* For an edit: stands for the content that the hunks start from. */
    char *basis;
    bool failed;
};

/* One use of a tool, with checked arguments. */
struct tool_use {
    const struct context *context;
    const struct tool *tool;
    json_t *arguments;
    /* For a tool that reads or edits. */
    struct place place;
    /* An edit only works out its diff. */
    bool preview;
    /* The `basis` of the diff that the user approved; or NULL. Owned. */
    char *approved_basis;
    struct tool_result result;

    /* For a tool that waits: it calls `finished` from the loop, with `result` filled in. */
    watch_callback *finished;
    void *data;
    const struct call_summary *summary;
    struct command command;
    struct excerpt output;
    struct watch timer;
    /* The tool's own, for its `cancel` and `release`. */
    void *state;
};

enum tool_progress {
    TOOL_FAILED,
    TOOL_DONE,
    TOOL_WAITING,
};

struct tool {
    const char *name;
    /* Its name in permission rules and in Claude Code's hooks. */
    const char *rule_name;
    enum action action;
    const char *description;
    /* Ends with an entry without a name. The first is what the user is shown. */
    const struct parameter *parameters;
    /* Each tool has one of these. `work` may block, and so runs in a child. */
    bool (*work)(struct tool_use *use, struct error *error);
    enum tool_progress (*start)(struct tool_use *use, struct error *error);
    /* For a tool that sets `state`. */
    void (*cancel)(void *state);
    void (*release)(void *state);
    /* Calls of it that follow each other run at the same time. */
    bool parallel;
    /* Optional; why this agent cannot have it, or NULL. Static. */
    const char *(*refusal)(const struct context *context);
    /* Only for a server's tool, which checks its own arguments. Borrowed. */
    const struct mcp_tool *mcp;
};

extern const struct tool bash_tool, bash_output_tool, bash_kill_tool;
extern const struct tool read_tool, write_tool, edit_tool, multi_edit_tool, apply_patch_tool;
extern const struct tool list_tool, download_tool, glob_tool, grep_tool, task_tool, todo_tool,
    python_tool;

/* NULL for a name that no tool has. */
const struct tool *tool_find(const struct context *context, const char *name);
/* For a request. Takes `parameters`, and the caller owns the result. */
json_t *tool_schema(const struct tool *tool, json_t *parameters);
/* The `tools` of a request, without those that the sandbox denies. The caller owns the result. */
json_t *tool_schemas(const struct context *context);
/* Checks `arguments`, and in place gives its right type to a value such as "30" or "true". */
bool tool_check_arguments(const struct tool *tool, json_t *arguments, struct error *error);

/* Borrows from `use`. */
struct permission_request tool_request(const struct tool_use *use);
/* Why a command should run without the sandbox, borrowed; NULL unless it asks to and that is on. */
const char *tool_outside_reason(const struct tool_use *use);
/* The value of a number argument; `otherwise` when it is absent or 0. */
double tool_number(const struct tool_use *use, const char *name, double otherwise);
/* `path` as the model would write it: relative, if it lies below the working directory. Borrowed.
 */
const char *tool_shown_path(const struct tool_use *use, const char *path);
void tool_result_release(struct tool_result *result);

#endif
