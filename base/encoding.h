/* Text files as people save them, to and from UTF-8 without loss. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include "base/buffer.h"
#include "base/error.h"

enum charset {
    CHARSET_UTF8,
    /* Any file that is not Unicode: each byte stands for itself, so it is written back unchanged.
     */
    CHARSET_LATIN1,
    CHARSET_UTF16_LE,
    CHARSET_UTF16_BE,
    CHARSET_UTF32_LE,
    CHARSET_UTF32_BE,
};

struct encoding {
    enum charset charset;
    bool byte_order_mark;
};

/* Appends the text to `utf8`, without its mark. Fails on binary data. */
bool encoding_decode(const struct buffer *bytes, struct encoding *found, struct buffer *utf8,
                     struct error *error);
/* Fails when the encoding has no way to write one of the characters. */
bool encoding_encode(const struct buffer *utf8, struct encoding encoding, struct buffer *bytes,
                     struct error *error);

#endif
