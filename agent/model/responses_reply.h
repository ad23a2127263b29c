/* Reads a stream of OpenAI's Responses API. */
#ifndef AGENT_MODEL_RESPONSES_REPLY_H
#define AGENT_MODEL_RESPONSES_REPLY_H

#include "agent/model/reply.h"

/* The `native` of its replies is as parts.h says. */
extern const struct reply_format responses_reply_format;

#endif
