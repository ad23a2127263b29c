/* Reads a stream of Anthropic's Messages API. */
#ifndef AGENT_MODEL_ANTHROPIC_REPLY_H
#define AGENT_MODEL_ANTHROPIC_REPLY_H

#include "agent/model/reply.h"

/* The `native` of its replies is as parts.h says. */
extern const struct reply_format anthropic_reply_format;

#endif
