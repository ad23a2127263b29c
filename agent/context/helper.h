/* An agent that works for another: a sub-agent, or a reviewer. Internal to the agent. */
#ifndef AGENT_CONTEXT_HELPER_H
#define AGENT_CONTEXT_HELPER_H

#include "agent/agent.h"
#include "agent/context/context.h"
#include "config/connection.h"

/* Everything is borrowed for the helper's life, except `policy`, which is copied. */
struct helper_spec {
    enum role role;
    const char *label;
    struct config *config;
    const struct host *host;
    const struct policy *policy;
    /* NULL is the config's. */
    const struct endpoint *endpoint;
    event_listener *listener;
    void *data;
};

/* It has its own boundary and conversation, which is not saved. `agent_free` ends it. */
struct agent *agent_new_helper(const struct context *parent, const struct helper_spec *spec);
/* Copies `policy`. */
void agent_set_policy(struct agent *agent, const struct policy *policy);
/* The text of its last message. Borrowed; may be empty. */
const char *agent_last_answer(const struct agent *agent);

#endif
