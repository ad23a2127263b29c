/* What a tool is, and one use of it. The schema that the model gets, and the checks on its
 * arguments, come from its description. */
#ifndef AGENT_TOOL_API_TOOL_H
#define AGENT_TOOL_API_TOOL_H

#include "agent/checkpoints/recorder.h"
#include "agent/jobs/command.h"
#include "agent/permissions/permissions.h"
#include "base/excerpt.h"

/* The name of the tool that also runs the user's own commands. */
#define BASH_TOOL "bash"

struct parameter {
    const char *name;
    /* The type is JSON_STRING, JSON_REAL for a number that is not negative, JSON_TRUE for a switch,
     * or JSON_ARRAY. */
    json_type type;
    bool required;
    const char *description;
    /* A list has these members in each of its objects. Without them, it holds strings. */
    const struct parameter *items;
};

/* A result owns its text. */
struct tool_result {
    /* What the model is told. */
    struct buffer text;
    /* The images that it is given with that (history/images.h), or NULL. */
    json_t *images;
    /* What the user is shown: a few words, and for an edit the hunks. */
    char *summary;
    struct buffer diff;
    /* An edit sets this to a digest of the content that its hunks start from. */
    char *basis;
    /* What the model now knows of a file (seen_files.h), or NULL. */
    json_t *sighting;
    /* The hunks remove the whole file. */
    bool removes_file;
    bool failed;
};

/* One use of a tool, with checked arguments. */
struct tool_use {
    const struct context *context;
    const struct tool *tool;
    json_t *arguments;
    /* The resolved path, for a tool that reads or edits. */
    struct place place;
    /* For a command that only reads (reading.h): where it runs, borrowed, or why it cannot. */
    struct sandbox *reading_sandbox;
    struct error reading_obstacle;
    /* The command stands in a skill. It is never asked about, and runs as in a plain shell. */
    bool is_from_skill;
    /* An edit only works out its diff, and changes nothing. */
    bool preview;
    /* The `basis` of the diff that the user approved, or NULL. The use owns it. */
    char *approved_basis;
    struct tool_result result;

    /* A tool that waits calls `finished` from the loop, with `result` filled in. */
    watch_callback *finished;
    void *data;
    struct call_summary *summary;
    /* The files that the call may change, for /undo. */
    struct intent intent;
    struct command command;
    struct excerpt output;
    struct watch timer;
    /* The tool's own state, which its `cancel` and `release` are given. */
    void *state;
};

enum tool_progress {
    TOOL_FAILED,
    TOOL_DONE,
    TOOL_WAITING,
};

struct tool {
    const char *name;
    /* The tool's name in permission rules and in Claude Code's hooks. */
    const char *rule_name;
    enum action action;
    const char *description;
    /* The list ends with an entry without a name. The user is shown the first argument. */
    const struct parameter *parameters;
    /* Each tool has one of these two. `work` may block, and so runs in a worker. */
    bool (*work)(struct tool_use *use, struct error *error);
    enum tool_progress (*start)(struct tool_use *use, struct error *error);
    /* A tool that sets `state` has these two. */
    void (*cancel)(void *state);
    void (*release)(void *state);
    /* Calls of this tool that follow each other run at the same time. */
    bool parallel;
    /* This is optional, and keeps the tool out of this agent's requests. It must not depend on the
     * mode or the sandbox, since another list of tools makes a request lose the server's cache. */
    bool (*is_offered)(const struct context *context);
    /* This is optional. It returns a static reason why the tool cannot be used now, or NULL. */
    const char *(*refusal)(const struct context *context);
    /* This is optional. It adds to a request what permission rules are matched against. */
    void (*fill_request)(const struct tool_use *use, struct permission_request *request);
    /* This is optional. It returns what the user is shown in place of the first argument, which the
     * caller frees. */
    char *(*describe)(const struct tool_use *use);
    /* The tool is not ACTION_RUN, but leads to commands, so the user is shown what confines
     * those. */
    bool runs_commands;
    /* The tool shows its first argument itself, so that is not the subject of its calls. */
    bool shows_argument;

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
/* Appends a line for the model if `arguments` has names that a built-in tool does not know. */
void tool_name_unknown_arguments(const struct tool *tool, json_t *arguments, struct buffer *out);

/* Returns what to ask the permissions about this use. The result borrows from `use`. */
struct permission_request tool_request(const struct tool_use *use);
/* Returns the sandbox in which the use's command runs, borrowed. */
struct sandbox *tool_sandbox(const struct tool_use *use);
/* Returns the value of a number argument, or `otherwise` when it is absent or 0. */
double tool_number(const struct tool_use *use, const char *name, double otherwise);
/* Returns `path` as the model would write it: relative, if it lies below the working directory. The
 * result points into `path`. */
const char *tool_shown_path(const struct tool_use *use, const char *path);
/* Keeps a piece of a running tool's output for its result, and shows it to the user. */
void tool_add_output(struct tool_use *use, const char *bytes, size_t length);
void tool_result_release(struct tool_result *result);

#endif
