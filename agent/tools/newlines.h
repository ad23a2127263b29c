/* The model sees no carriage returns, so the text that it writes gets its line ends from the file.
 */
#ifndef AGENT_TOOLS_NEWLINES_H
#define AGENT_TOOLS_NEWLINES_H

#include "base/buffer.h"
#include "base/error.h"

/* Returns the line end that most lines of `text` have, as static text. */
const char *newlines_usual(const char *text);
/*
 * Appends `text`, which takes the place of `replaced`. Each line ends as the one that it repeats or
 * replaces did, or with `usual` if `replaced` has no line end. A CRLF in `text` stays.
 */
bool newlines_add(struct buffer *out, const char *text, const char *replaced, const char *usual,
                  struct error *error);

#endif
