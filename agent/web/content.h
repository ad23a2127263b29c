/* Turns the body of an answer into text, as its Content-Type says. A NULL type is plain text. */
#ifndef AGENT_WEB_CONTENT_H
#define AGENT_WEB_CONTENT_H

#include "base/buffer.h"
#include "base/error.h"

bool content_is_text(const char *type);
/* Appends UTF-8: Markdown for HTML, whose links start at `url`, and other text as it is. */
bool content_to_text(const char *type, const struct buffer *body, const char *url,
                     struct buffer *text, struct error *error);

#endif
