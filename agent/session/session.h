/* One conversation, with the sandbox, the workspaces and the model client that its turns use. The
 * main agent has one, and so has each helper: a sub-agent or a reviewer. */
#ifndef AGENT_SESSION_SESSION_H
#define AGENT_SESSION_SESSION_H

#include "agent/hooks/async.h"
#include "agent/jobs/background.h"
#include "agent/prompt/skills.h"
#include "agent/turn/turn.h"

struct session {
    struct context context;
    struct sandbox *reading_sandbox;
    struct workspaces workspaces;
    struct background background;
    struct async_hooks async_hooks;
    struct buffer remarks;
    struct buffer denial_reasons;
    struct conversation conversation;
    struct client client;
    struct skills skills;
    struct turn turn;
};

/* Everything is borrowed for the helper's life, except `policy`, which is copied. */
struct helper_spec {
    enum role role;
    const char *label;
    struct config *config;
    const struct host *host;
    const struct policy *policy;
    /* NULL stands for the config's endpoint. */
    const struct endpoint *endpoint;
    event_listener *listener;
    void *data;
};

/* The owner first fills in `context`, except for the sandbox and what points into the session.
 * Copies `policy`. The session must not move afterwards. */
void session_open(struct session *session, const struct policy *policy);
/* Returns when every process in its sandbox is gone. */
void session_release(struct session *session);

/* Makes a session that shares the user and the tools with `parent`. Its conversation is not
 * saved. */
struct session *session_new_helper(const struct context *parent, const struct helper_spec *spec);
void session_free(struct session *session);

/* These two replace the conversation, and need an idle turn. A NULL `id` is the newest saved
 * one. */
void session_clear(struct session *session);
bool session_resume(struct session *session, const char *id, bool replay, struct error *error);

/* Copies `policy`. */
void session_set_policy(struct session *session, const struct policy *policy);
/* Returns the text of the model's last message, borrowed. It may be empty. */
const char *session_last_answer(const struct session *session);

#endif
