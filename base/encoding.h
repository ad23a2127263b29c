/* A byte-order mark names a text file's encoding. A file without one is bytes. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include "base/buffer.h"
#include "base/error.h"

struct encoding {
    /* The name that iconv knows, or NULL when the bytes after the mark are taken as they are. */
    const char *name;
    const char *mark;
    size_t mark_length;
};

/* Returns what the mark at the start of `bytes` names. Without a mark, that is a zeroed encoding.
 */
struct encoding encoding_of(const struct buffer *bytes);
/*
 * Appends what follows the mark, as UTF-8 if the encoding has a name. `encoding_encode` gives the
 * same bytes back. Fails on a NUL character, and on bytes that are not in the named encoding.
 */
bool encoding_decode(struct encoding encoding, const struct buffer *bytes, struct buffer *text,
                     struct error *error);
/* Appends the mark and the text. */
bool encoding_encode(struct encoding encoding, const struct buffer *text, struct buffer *bytes,
                     struct error *error);
/*
 * Appends a file's text for reading: decoded, and with \xNN for each byte that is not UTF-8.
 * `has_escapes`, which may be NULL, tells whether there was one.
 */
bool encoding_show(const struct buffer *bytes, struct buffer *shown, bool *has_escapes,
                   struct error *error);

#endif
