/* UTF-8 by hand, so that nothing depends on the locale. */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum {
    UNICODE_REPLACEMENT = 0xFFFD
};

/* Decodes the character at `bytes`. Returns its length, or 0 if it is invalid or cut short. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code);
void utf8_encode(struct buffer *out, uint32_t code);
/* Returns how many bytes at the end start a character that more input could finish. */
size_t utf8_unfinished(const char *bytes, size_t length);
/* Appends `bytes`, with U+FFFD for each NUL and invalid byte. */
void utf8_add_repaired(struct buffer *out, const char *bytes, size_t length);
/* Counts the characters of valid UTF-8. */
size_t utf8_count(const char *text);
/* Returns how many bytes at the start are valid UTF-8. */
size_t utf8_valid_length(const char *bytes, size_t length);
/* Appends `bytes`, with \xNN for each invalid byte. */
void utf8_add_escaped(struct buffer *out, const char *bytes, size_t length);
/* Returns the length of the longest prefix, of at most `limit` bytes, that splits no character. */
size_t utf8_prefix(const char *text, size_t limit);

#endif
