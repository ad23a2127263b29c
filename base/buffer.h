/* Growable bytes. Once anything was added, `data` is followed by a NUL. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdbool.h>

#include "base/memory.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

/* Makes room for `more` bytes and returns where they go; `buffer_resize` then counts them in. */
char *buffer_reserve(struct buffer *buffer, size_t more);
/* Sets the length, to at most what the buffer holds plus what was reserved. */
void buffer_resize(struct buffer *buffer, size_t length);

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
/* Adds the text and its NUL, as one item of a list that `strings_split_at_nul` reads. */
void buffer_add_with_nul(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Adds a newline unless the buffer is empty or ends with one. */
void buffer_end_line(struct buffer *buffer);
void buffer_drop_front(struct buffer *buffer, size_t length);

bool buffer_equal(const struct buffer *left, const struct buffer *right);
/* Returns the content, never NULL, borrowed until the next change. */
const char *buffer_text(const struct buffer *buffer);
/* Returns the content, never NULL, and empties the buffer. The caller frees the result. */
char *buffer_take(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

#endif
