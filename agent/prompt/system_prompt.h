/* What the model is told before the conversation. It is made anew for each request, so it stays
 * true. */
#ifndef AGENT_PROMPT_SYSTEM_PROMPT_H
#define AGENT_PROMPT_SYSTEM_PROMPT_H

#include "agent/context/context.h"

/* The caller frees the result. */
char *system_prompt(const struct context *context);

#endif
