/* What a hook is sent, and what its answer means, in each of the two forms. */
#ifndef AGENT_HOOKS_EXCHANGE_H
#define AGENT_HOOKS_EXCHANGE_H

#include "agent/tool_api/tool.h"

/* The event that hooks run for. Everything is borrowed until they are done. */
struct hook_occasion {
    enum hook_event event;
    /* For PreCompact, this is what the user wants kept, or NULL. */
    const char *prompt;
    /* These two are set for PreToolUse and PostToolUse. */
    const struct tool_use *use;
    const char *call_id;
    /* These two are set for PreCompact. */
    size_t message_count;
    bool by_user;
    /* For Stop, a hook has already made the turn go on. For SessionStart, the conversation is a
     * saved one. */
    bool resumed;
};

/* What all the hooks of one occasion said. It owns everything in it. */
struct hook_outcome {
    bool blocked;
    /* A hook asks to end the whole turn. */
    bool halted;
    /* Why the hooks block, halt or ask. */
    struct buffer reason;
    /* What the hooks add for the model. */
    struct buffer context;
    bool allows;
    bool asks;
    /* Arguments that replace the call's own, or NULL. */
    json_t *arguments;
};

/* How one hook ended, and what it wrote. Everything is borrowed. */
struct hook_answer {
    const struct job_result *result;
    const char *output;
    const char *errors;
};

/* Returns the JSON for a hook's standard input. The caller frees it. */
char *hook_payload(const struct context *context, enum hook_form form,
                   const struct hook_occasion *occasion);
/* Adds the hook's answer to `outcome`, and tells the user of a failure that blocks nothing. */
void hook_interpret(const struct context *context, const struct hook *hook,
                    const struct hook_occasion *occasion, const struct hook_answer *answer,
                    struct hook_outcome *outcome);
void hook_outcome_release(struct hook_outcome *outcome);

#endif
