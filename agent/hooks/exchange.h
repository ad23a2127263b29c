/* What a hook is sent, and what its answer means, in each of the two forms. */
#ifndef AGENT_HOOKS_EXCHANGE_H
#define AGENT_HOOKS_EXCHANGE_H

#include "agent/tool_api/tool.h"

/* Everything is borrowed until the hooks are done. */
struct hook_occasion {
    enum hook_event event;
    const char *prompt;
    /* For the two events of a tool. */
    const struct tool_use *use;
    const char *call_id;
    /* For PreCompact. */
    size_t message_count;
    bool by_user;
    /* For Stop: a hook has already sent the turn on. For SessionStart: it is a saved one. */
    bool resumed;
};

/* What all the hooks of one occasion said. Owns everything. */
struct hook_outcome {
    bool blocked;
    /* Ends the whole turn. */
    bool halted;
    /* Why it is blocked, halted or asked about. */
    struct buffer reason;
    /* For the model. */
    struct buffer context;
    bool allows;
    bool asks;
    /* Arguments that replace the call's own; or NULL. */
    json_t *arguments;
};

/* One hook's end. Everything is borrowed. */
struct hook_answer {
    const struct job_result *result;
    const char *output;
    const char *errors;
};

bool hook_applies(const struct context *context, const struct hook *hook,
                  const struct hook_occasion *occasion);
/* The JSON for its standard input. The caller frees it. */
char *hook_payload(const struct context *context, enum hook_form form,
                   const struct hook_occasion *occasion);
/* Adds to `outcome`, and tells the user of a failure that blocks nothing. */
void hook_interpret(const struct context *context, const struct hook *hook,
                    const struct hook_occasion *occasion, const struct hook_answer *answer,
                    struct hook_outcome *outcome);
void hook_outcome_release(struct hook_outcome *outcome);

#endif
