/* Text as lines, whole or as it arrives. */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include "base/buffer.h"
#include "base/strings.h"

/* Adds each line with its newline, empty lines too. */
void lines_split(struct strings *lines, const char *text);

/* Counts the newlines. */
size_t lines_count(const char *bytes, size_t length);

/* `line` is borrowed, and lacks its newline. The callback must not release `pending`. */
typedef void line_callback(void *data, const char *line, size_t length);
/* Calls back for each line that the bytes complete. Returns false if one exceeds `limit`. */
bool lines_feed(struct buffer *pending, const char *bytes, size_t length, size_t limit,
                line_callback *callback, void *data);

#endif
