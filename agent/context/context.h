/* What every part of a turn works with. The session or the agent owns or borrows all of it. */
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
    /* The name by which the user knows a task. It is NULL in the other roles. */
    const char *label;
    /* The context of the agent that started this helper, or NULL. */
    const struct context *parent;
    struct loop *loop;
    struct config *config;
    /* Where the agent works. For a task, that is not where the config was read. */
    const struct host *host;
    struct sandbox *sandbox;
    /* The place of a second sandbox, for commands that only read. It holds NULL until one runs. */
    struct sandbox **reading_sandbox;
    struct workspaces *workspaces;
    struct background *background;
    struct async_hooks *async_hooks;
    const struct conversation_file *conversation_file;
    struct seen_files *seen_files;
    const struct git_status *git_status;
    struct skills *skills;
    /* The built-in tools, ending with NULL. */
    const struct tool *const *tools;
    /* These four are NULL for a helper, since they reach beyond its worktree. */
    struct recorder *recorder;
    struct tasks *tasks;
    struct mcp_servers *servers;
    struct interpreter *interpreter;
    /* All agents share one queue of questions, since there is one user. */
    struct questions *questions;
    /* This agent's questions about hosts, which remember a no until the turn ends. */
    struct host_questions *host_questions;
    /* What `context_notice_once` has said, for all agents. */
    struct strings *said_once;
    /* What each model has refused in this launch, for all agents (agent/model/refusal.h). */
    struct strings *refusals;
    /* What the main conversation has used. Helpers add to it too. */
    struct spending *spending;
    /* What the model is told along with the next prompt, or NULL where there is no model. */
    struct buffer *remarks;
    /* The reasons for the user's denials that the model has yet to hear, or NULL likewise. */
    struct buffer *denial_reasons;
    /* False when there is nobody to answer a question. */
    bool can_ask;
    event_listener *listener;
    void *data;
};

/* Gives an event to the listener. It fills in the length of a text that has none. */
void context_emit(const struct context *context, struct event event);
void context_notice(const struct context *context, const char *format, ...) PRINTF_LIKE(2);
/* Gives a notice unless that has been given before, for a fault that each request finds again. */
void context_notice_once(const struct context *context, const char *format, ...) PRINTF_LIKE(2);
/* Tells the model, along with the next prompt, of something that it did not see happen. */
void context_remark(const struct context *context, const char *title, const char *text);
/* Adds the rule, saves it for this project, and tells the user. */
void context_allow_always(const struct context *context, const char *rule);
/* Changes to confined mode for this launch, and tells the user. */
void context_confine(const struct context *context);
/* Adds `item` to the sandbox's list `key`, or without an item turns that switch on. It `saves` that
 * too if asked, and tells the user under `name`. The caller then applies the policy. */
void context_grant(const struct context *context, const char *key, const char *item,
                   const char *name, bool saves);

#endif
