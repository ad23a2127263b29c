/* Estimates how many tokens a text is, where no server has counted them. */
#ifndef AGENT_HISTORY_TOKENS_H
#define AGENT_HISTORY_TOKENS_H

#include "base/json.h"

enum {
    TOKENS_PER_IMAGE = 1600
};

size_t tokens_in_text(const char *text);
/* `value` may be NULL. */
size_t tokens_in_json(const json_t *value);
size_t tokens_in_message(const json_t *message);
/* Counts the list's messages from `first` to before `end`. */
size_t tokens_in_messages(const json_t *messages, size_t first, size_t end);

/* Returns a size such that `sizes` fit `budget` once the larger ones are cut to it. */
size_t tokens_fair_share(const size_t *sizes, size_t count, size_t budget);
/* Returns `text`, or its start and end in at most about `tokens`, with a line between them that
 * says how much is left out. The caller frees it. */
char *tokens_excerpt(const char *text, size_t tokens);

#endif
