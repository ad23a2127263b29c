/* The files that the user names in a prompt as @path. */
#ifndef AGENT_PROMPT_ATTACHMENTS_H
#define AGENT_PROMPT_ATTACHMENTS_H

#include "agent/context/context.h"
#include "base/buffer.h"
#include "base/json.h"

/* Appends each file, and tells the user which. Adds their sightings to the list `sightings`. */
void attachments_add(const struct context *context, const char *prompt, struct buffer *out,
                     json_t *sightings);

#endif
