/* Reads a stream of Chat Completions, in all the ways in which servers write one. */
#ifndef AGENT_MODEL_CHAT_REPLY_H
#define AGENT_MODEL_CHAT_REPLY_H

#include "agent/model/reply.h"

/* The `native` of its replies has the members that go back with the message, and under
 * `extra_content` what goes back with each call, by its id. */
extern const struct reply_format chat_reply_format;

#endif
