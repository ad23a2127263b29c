/* What a tool is, and one use of it. The schema that the model gets, and the checks on its
 * arguments, come from its description. */
#ifndef AGENT_TOOL_API_TOOL_H
#define AGENT_TOOL_API_TOOL_H

#include "agent/jobs/command.h"
#include "agent/permissions/permissions.h"
#include "base/excerpt.h"

/* The name of the tool that also runs the user's own commands. */
#define BASH_TOOL "bash"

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
    /* Optional; adds to a request what permission rules are matched against. */
    void (*fill_request)(const struct tool_use *use, struct permission_request *request);
    /* It is not ACTION_RUN, but leads to commands, so the user is shown what confines those. */
    bool runs_commands;

    /* Only the tool of an MCP server has these, all borrowed: the server, its own name for the
     * tool, and its schema for the arguments, which dgc does not check. */
    const struct mcp_settings *server;
    const char *server_tool;
    json_t *server_schema;
};

/* Returns the tool's entry for a request to the model. The caller owns it. */
json_t *tool_schema(const struct tool *tool);
/* Checks `arguments`, and in place gives its right type to a value such as "30" or "true". */
bool tool_check_arguments(const struct tool *tool, json_t *arguments, struct error *error);

/* Borrows from `use`. */
struct permission_request tool_request(const struct tool_use *use);
/* The value of a number argument; `otherwise` when it is absent or 0. */
double tool_number(const struct tool_use *use, const char *name, double otherwise);
/* `path` as the model would write it: relative, if it lies below the working directory. Borrowed.
 */
const char *tool_shown_path(const struct tool_use *use, const char *path);
void tool_result_release(struct tool_result *result);

#endif
