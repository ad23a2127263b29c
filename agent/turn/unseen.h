/* The end of a conversation that the model has not seen yet: its last calls, and their results. */
#ifndef AGENT_TURN_UNSEEN_H
#define AGENT_TURN_UNSEEN_H

#include "agent/history/conversation.h"

/* Returns the index of the message with those calls, or the length when no result is waiting. */
size_t unseen_start(const struct conversation *conversation);
size_t unseen_result_tokens(const struct conversation *conversation);
/* True when `unseen_shorten` would shorten a result. */
bool unseen_can_shorten(const struct conversation *conversation, size_t budget);
/* Shortens the longest results, until all have about `budget` tokens. Returns how many. */
size_t unseen_shorten(struct conversation *conversation, size_t budget);
/* Returns those messages as they follow a summary, with at most about `budget` tokens for the text
 * and the arguments of the calls. The caller owns the list. */
json_t *unseen_copy(const struct conversation *conversation, size_t budget);

#endif
