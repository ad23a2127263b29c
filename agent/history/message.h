/*
 * A message in the form that belongs to no vendor. It is a JSON object with these members:
 *
 *   role       "user", "assistant" or "tool".
 *   content    The text, which may be empty.
 *   images     In a user's or a tool's message: a list of {media_type, data, sha256, width,
 *              height}, with base64 data.
 *   sections   In a user's that dgc wrote: the parts of the system prompt that it replaces.
 *   calls      In the assistant's: a list of {id, name, arguments}. The last is an object as text.
 *   call_id    In a tool's: the call that it answers.
 *   is_error   In a tool's: true when the call failed.
 *   native     In the assistant's: what the service wants back and no other may get, such as signed
 *              or encrypted reasoning. `wire` and `service` say who gave it, and only that wire
 *              reads its `data`. agent/model/outgoing.h has the rest.
 *
 * Only `role` and `content` are always there. The system prompt is no message. A tool is offered as
 * {name, description, parameters}, where the last is a JSON schema.
 */
#ifndef AGENT_HISTORY_MESSAGE_H
#define AGENT_HISTORY_MESSAGE_H

#include "base/json.h"

/* The caller owns the results of these two. */
json_t *message_new(const char *role, const char *text);
json_t *message_new_result(const char *call_id, const char *text, bool is_error);
bool message_has_role(const json_t *message, const char *role);
/* Returns whether dgc wrote the message, to replace parts of the system prompt. */
bool message_is_update(const json_t *message);
/* Rewrites a message of the file's version 1, which was in Chat Completions form. Any other stays
 * as it is. */
void message_upgrade(json_t *message);

#endif
