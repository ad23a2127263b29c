/* The skills that a conversation has loaded, which a summary must not blur. */
#ifndef AGENT_TURN_LOADED_SKILLS_H
#define AGENT_TURN_LOADED_SKILLS_H

#include "agent/history/conversation.h"

/*
 * Appends the text of each loaded skill, the newest first, while they fit `tokens`, and names the
 * rest. One that is in `prompt` or in the list of messages `kept` is left out. Either may be NULL.
 */
void loaded_skills_write(struct buffer *out, const struct conversation *conversation,
                         const char *prompt, const json_t *kept, size_t tokens);

#endif
