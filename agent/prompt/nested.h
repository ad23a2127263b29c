/*
 * The instructions that wait for a file: those of a deeper folder, and rules with paths. What one
 * file brings is a section of its own, which bears that file's name. So the conversation itself
 * says what the model has, also when it is resumed or compacted.
 */
#ifndef AGENT_PROMPT_NESTED_H
#define AGENT_PROMPT_NESTED_H

#include "agent/history/conversation.h"

/* Adds to `changed` each such section that is new, or differs from what the model was told, and
 * appends the words for the model to `message`. */
void nested_tell_changes(const struct conversation *conversation, const struct context *context,
                         json_t *changed, struct buffer *message);
/* Adds the name of each instruction file that the next request would carry, in order. */
void nested_list_files(const struct conversation *conversation, const struct context *context,
                       struct strings *names);

#endif
