/*
 * The order of a reply's parts, for the wires that want them back in it. Their `native` is a list
 * of {kind, members}, where the members are the wire's own. The text and the calls are not repeated
 * there: a "text" has the `length` of its share of the content, and a "call" stands for the next
 * call. A "reasoning" is its members.
 */
#ifndef AGENT_MODEL_PARTS_H
#define AGENT_MODEL_PARTS_H

#include "agent/model/reply.h"

/* Takes `members`, which may be NULL. Returns the new part, borrowed. */
json_t *parts_add(struct reply *reply, const char *kind, json_t *members);
bool part_is(const json_t *part, const char *kind);
size_t part_length(const json_t *part);
void part_lengthen(json_t *part, size_t more);
/* Returns the parts of an assistant's message, which the caller owns. Each text has its `text`, and
 * each call its `call`. A message with no `native` that fits it gives its text and then its calls.
 */
json_t *parts_of(const json_t *message);

#endif
