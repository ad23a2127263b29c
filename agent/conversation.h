/* The messages so far, without the system prompt. */
#ifndef AGENT_CONVERSATION_H
#define AGENT_CONVERSATION_H

#include "base/json.h"

/* Zeroed, it is empty. */
struct conversation {
    json_t *messages;
    /* The server's count after its last reply, and an estimate for what came since. */
    size_t tokens;
};

/* Takes `message`. */
void conversation_add(struct conversation *conversation, json_t *message);
void conversation_add_user(struct conversation *conversation, const char *text);
void conversation_add_result(struct conversation *conversation, const char *call_id,
                             const char *text);
/* Takes back the last message, if that is the user's. */
void conversation_retract(struct conversation *conversation);
size_t conversation_length(const struct conversation *conversation);

/* The caller owns these: the messages of the next request, and of one that asks for a summary. */
json_t *conversation_request(const struct conversation *conversation, const char *system_prompt);
json_t *conversation_summary_request(const struct conversation *conversation, size_t context_size);
/* Replaces everything. `open_prompt` is the request that is still being worked on, or NULL. */
void conversation_compact(struct conversation *conversation, const char *summary,
                          const char *open_prompt);
void conversation_release(struct conversation *conversation);

#endif
