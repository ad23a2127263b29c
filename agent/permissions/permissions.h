/* Decides whether a tool call runs, asks or is denied. */
#ifndef AGENT_PERMISSIONS_PERMISSIONS_H
#define AGENT_PERMISSIONS_PERMISSIONS_H

#include "agent/permissions/hard_links.h"
#include "agent/permissions/place.h"
#include "config/settings.h"
#include "sandbox/host.h"

struct sandbox;

enum action {
    ACTION_READ,
    ACTION_EDIT,
    ACTION_RUN,
    /* The tool looks after what the model started itself, or starts a sub-agent, whose calls are
     * decided in turn. */
    ACTION_MANAGE,
    ACTION_FETCH,
};

/* Everything is borrowed. */
struct permission_request {
    /* The tool's name in rules, such as "Bash". */
    const char *tool;
    enum action action;
    /* At most one of these two is set. */
    const char *command;
    const struct place *place;
    /* Why the command should run without the sandbox, or NULL. */
    const char *outside_reason;
    /* The command only reads, and will get a boundary that holds it to that; or why it gets none.
     */
    bool only_reads;
    const char *reading_obstacle;
    /* The code that the python tool is to run, the name of a skill, or NULL. */
    const char *code;
    /* The page to fetch, or NULL. */
    const char *url;
    /* The page's host is not listed, and the open network would let it pass with no question. */
    bool host_is_open;
    /* An MCP call has the server's name, and the server's own name for the tool. */
    const char *server;
    const char *server_tool;
    bool server_is_confined;
    /* Requests for many files can share one search for hard links. It may be NULL. */
    struct hard_links *links;
};

/* A decision owns its text. */
struct decision {
    enum verdict verdict;
    /* Why the verdict is to ask or to deny. */
    char *reason;
    /* The allow rules that together would answer the question. There are none when none can. */
    struct strings rules;
    /* Only the mode asks the question, so a hook may answer it. */
    bool routine;
    /* Confined mode would answer the question, and the next command would run in it too. */
    bool offers_confined;
};

/* `decision` starts zeroed. */
void permissions_decide(const struct settings *settings, const struct host *host,
                        const struct permission_request *request, struct decision *decision);
void decision_release(struct decision *decision);

/* Returns a static clause for why confined mode asks before commands under `policy`, or NULL. */
const char *permissions_boundary_gap(const struct policy *policy);
/* Does the same for a sandbox, which may also have failed to start. */
const char *permissions_obstacle_to_confined(const struct sandbox *sandbox);
/* Returns true when the real `path` is a settings file of the project that holds a secret. */
bool permissions_guards_secret(const struct settings *settings, const struct host *host,
                               const char *path);
/* Returns why no tool may read the real `path`, whatever the rules say, as static text, or NULL. */
const char *permissions_concealment(const struct settings *settings, const struct host *host,
                                    const char *path);
/* True when one written rule may mean the request. The rule is read as a deny rule is. */
bool permissions_rule_applies(const struct host *host, const char *rule,
                              const struct permission_request *request);
/* Returns the tools that the sandbox's mode denies by itself, as a static list that ends with NULL.
 * They are never among the user's rules. */
const char *const *permissions_sandbox_denials(enum sandbox_mode mode);

#endif
