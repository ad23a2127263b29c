/* Base64 with the standard alphabet. */
#ifndef BASE_BASE64_H
#define BASE_BASE64_H

#include <stdbool.h>

#include "base/buffer.h"

/* Appends the encoding of `bytes`, padded and on one line. */
void base64_encode(struct buffer *out, const struct buffer *bytes);
/* Appends the bytes of `text`, which may be wrapped and need not be padded. Returns false if it is
 * not base64. */
bool base64_decode(struct buffer *out, const char *text);

#endif
