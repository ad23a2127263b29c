/*
 * What the model is told before the conversation. Servers cache the beginning of a request, and
 * sign reasoning against it, so the system prompt is fixed at the first request, and what changes
 * afterwards is told in a message.
 */
#ifndef AGENT_PROMPT_SYSTEM_PROMPT_H
#define AGENT_PROMPT_SYSTEM_PROMPT_H

#include "agent/history/conversation.h"

/* Comes before each request. It gives the conversation a system prompt if that has none, and then
 * returns true. It adds a message on the sections that have changed, and on the instructions that
 * files have brought, if there are any. */
bool system_prompt_update(struct conversation *conversation, const struct context *context);
/* Returns the conversation's system prompt, or else the one that it would get now. The caller frees
 * it. */
char *system_prompt(const struct conversation *conversation, const struct context *context);

#endif
