/* What every part of a turn works with. The agent owns or borrows all of it. */
#ifndef AGENT_CONTEXT_CONTEXT_H
#define AGENT_CONTEXT_CONTEXT_H

#include "agent/events.h"
#include "config/config.h"
#include "sandbox/sandbox.h"

enum role {
    ROLE_MAIN,
    ROLE_TASK,
    ROLE_REVIEW,
};

struct context {
    enum role role;
    /* For a task: what the user knows it by. */
    const char *label;
    struct loop *loop;
    struct config *config;
    /* Where it works, which for a task is not where the config was read. */
    const struct host *host;
    struct sandbox *sandbox;
    /* `context_workspace` chooses the one that the tools work on. */
    struct workspace *local_files;
    struct workspace *pod_files;
    struct background *background;
    const struct conversation_file *conversation_file;
    struct tasks *tasks;
    /* These two are NULL for a helper, since both reach beyond its worktree. */
    struct mcp_servers *servers;
    struct interpreter *interpreter;
    /* One line for all agents, since there is one user. */
    struct questions *questions;
    /* What `context_notice_once` has said, for all agents. */
    struct strings *said_once;
    /* False when there is nobody to answer a question. */
    bool can_ask;
    event_listener *listener;
    void *data;
};

/* Fills in the length of a text that has none. */
void context_emit(const struct context *context, struct event event);
void context_notice(const struct context *context, const char *format, ...) PRINTF_LIKE(2);
/* For what is found again with each request. */
void context_notice_once(const struct context *context, const char *text);
/* Borrowed. */
struct workspace *context_workspace(const struct context *context);
/* Static; such as "sandboxed" or "NOT SANDBOXED". */
const char *context_where(const struct context *context);
/* Adds and saves the rule, and tells the user. */
void context_allow_always(const struct context *context, const char *rule);

#endif
