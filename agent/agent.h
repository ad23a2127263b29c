/* A conversation with a model that works through tools. It emits events and never prints. */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include "agent/background.h"
#include "agent/events.h"
#include "config/config.h"
#include "sandbox/sandbox.h"

struct agent;

/* Borrows `loop` and `config`. Without `can_ask`, every question is a denial. */
struct agent *agent_new(struct loop *loop, struct config *config, bool can_ask,
                        event_listener *listener, void *data);
/* Returns when every process that it started is gone. */
void agent_free(struct agent *agent);

/* Each of these needs an idle agent, copies its text, and ends with EVENT_DONE. */
void agent_prompt(struct agent *agent, const char *prompt, bool attach_mentioned_files);
void agent_run_command(struct agent *agent, const char *script);
void agent_compact(struct agent *agent);

bool agent_is_busy(const struct agent *agent);
void agent_answer(struct agent *agent, enum answer answer);
void agent_interrupt(struct agent *agent);
/* Static; what a busy agent is doing, in a word or two. */
const char *agent_activity(const struct agent *agent);

/* These two need an idle agent. */
void agent_clear(struct agent *agent);
/* Restores messages only, never a sandbox or a mode. A NULL `id` is the newest. */
bool agent_resume(struct agent *agent, const char *id, bool replay, struct error *error);
/* Borrowed; NULL until the conversation has a file. */
const char *agent_saved_id(const struct agent *agent);
size_t agent_context_tokens(const struct agent *agent);

/* Call it after the config's policy changed. */
void agent_apply_policy(struct agent *agent);
/* Borrowed. */
struct sandbox *agent_sandbox(const struct agent *agent);
const struct background *agent_background(const struct agent *agent);

#endif
