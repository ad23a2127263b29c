/* The parts of the system prompt, each of which says how one thing stands now. */
#ifndef AGENT_PROMPT_SECTIONS_H
#define AGENT_PROMPT_SECTIONS_H

#include "agent/context/context.h"
#include "base/buffer.h"

struct section {
    /* The name is saved with conversations, so it must not change. */
    const char *name;
    /* Appends whole lines, or nothing. */
    void (*write)(struct buffer *out, const struct context *context);
    /* What the section is about, as in "what you were told about the sandbox". A section without
     * this is written once for each system prompt, and no change of it is told. */
    const char *subject;
};

/* The sections in their order, ending with one without a name. */
extern const struct section prompt_sections[];

#endif
