/* Decides whether a tool call runs, asks or is denied. */
#ifndef AGENT_PERMISSIONS_PERMISSIONS_H
#define AGENT_PERMISSIONS_PERMISSIONS_H

#include "agent/permissions/place.h"
#include "config/settings.h"
#include "sandbox/host.h"

enum action {
    ACTION_READ,
    ACTION_EDIT,
    ACTION_RUN,
    /* Looks after what the model started itself, or starts a sub-agent, whose calls are decided in
     * turn. */
    ACTION_MANAGE,
};

/* Everything is borrowed. */
struct permission_request {
    /* The tool's name in rules, such as "Bash". */
    const char *tool;
    enum action action;
    /* One of these, or neither. */
    const char *command;
    const struct place *place;
    /* Why the command should run without the sandbox; or NULL. */
    const char *outside_reason;
    /* For the python tool. */
    const char *code;
    /* For an MCP call: the server's name, and its own name for the tool. */
    const char *server;
    const char *server_tool;
    bool server_is_confined;
};

/* Owns its text. */
struct decision {
    enum verdict verdict;
    /* Why it asks or denies. */
    char *reason;
    /* For a question: the allow rule that would answer it, or NULL when none can. */
    char *rule;
    /* For a question: only the mode asks, so a hook may answer it. */
    bool routine;
};

/* `decision` starts zeroed. */
void permissions_decide(const struct settings *settings, const struct host *host,
                        const struct permission_request *request, struct decision *decision);
void decision_release(struct decision *decision);

/* Whether one written rule may mean the request, read as a deny rule is. */
bool permissions_rule_applies(const struct host *host, const char *rule,
                              const struct permission_request *request);
/* What the sandbox's mode denies by itself, ending with NULL. Never among the user's rules. Static.
 */
const char *const *permissions_sandbox_denials(enum sandbox_mode mode);

#endif
