/* How much the model gets of a file that it did not ask for: instructions, or an attachment. */
#ifndef AGENT_PROMPT_GIVEN_FILE_H
#define AGENT_PROMPT_GIVEN_FILE_H

#include "base/buffer.h"
#include "base/file.h"
#include "base/json.h"

/* A larger file is not read at all. */
#define GIVEN_FILE_LIMIT (16 * MIB)
#define GIVEN_FILE_KEPT "its first and last 32 KiB"

/* Appends the text as whole lines. Returns false when it is long, and its middle was left out. */
bool given_file_write(struct buffer *out, const char *text);
/* Returns the sighting of the file at the real `path`, which the caller owns. */
json_t *given_file_sighting(const char *path, const struct buffer *bytes, bool is_whole);

#endif
