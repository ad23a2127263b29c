/* Tool calls that a small model, or a server without a parser for it, leaves in the text. */
#ifndef AGENT_MODEL_TEXT_CALLS_H
#define AGENT_MODEL_TEXT_CALLS_H

#include "agent/model/reply.h"

/* Makes calls of those that end the content, and cuts them from it. Only the request's own `tools`
 * can be called. */
void text_calls_take(struct reply *reply, const json_t *tools);

#endif
