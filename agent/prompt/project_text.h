/* Files that go to the model without its asking: the project's instructions, and attachments. */
#ifndef AGENT_PROMPT_PROJECT_TEXT_H
#define AGENT_PROMPT_PROJECT_TEXT_H

#include "agent/context/context.h"
#include "base/buffer.h"
#include "base/json.h"

/* Appends AGENTS.md and DGC.md. */
void project_text_add_instructions(const struct context *context, struct buffer *out);
/* Appends each file that the prompt names as @path, and tells the user which. Adds their sightings
 * to the list `sightings`. */
void project_text_add_attachments(const struct context *context, const char *prompt,
                                  struct buffer *out, json_t *sightings);

#endif
