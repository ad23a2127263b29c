/* The files that the user names in a prompt as @path. */
#ifndef AGENT_PROMPT_ATTACHMENTS_H
#define AGENT_PROMPT_ATTACHMENTS_H

#include "agent/context/context.h"
#include "base/buffer.h"
#include "base/json.h"

/* What goes to the model with a prompt. It owns its members, and each list may be NULL. */
struct attachments {
    struct buffer text;
    json_t *images;
    json_t *sightings;
};

/* Adds each file, and tells the user which. An @ inside one of `pastes`, which may be NULL, names
 * nothing: the user has not seen it, and it may be a stranger's. */
void attachments_add(const struct context *context, const char *prompt,
                     const struct strings *pastes, struct attachments *out);
void attachments_release(struct attachments *attachments);

#endif
