#include "base/encoding.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "base/unicode.h"

struct encoding encoding_of(const struct buffer *bytes)
{
    /* The mark of UTF-32LE starts with that of UTF-16LE, and so comes first. */
    static const struct encoding marked[] = {
        {"UTF-32LE", "\xFF\xFE\0\0", 4}, {"UTF-32BE", "\0\0\xFE\xFF", 4},
        {"UTF-16LE", "\xFF\xFE", 2},     {"UTF-16BE", "\xFE\xFF", 2},
        {NULL, "\xEF\xBB\xBF", 3},
    };
    for (size_t i = 0; i < COUNT_OF(marked); i++) {
        if (bytes->length >= marked[i].mark_length &&
            memcmp(bytes->data, marked[i].mark, marked[i].mark_length) == 0)
            return marked[i];
    }
    return (struct encoding){0};
}

static bool convert(const char *from, const char *to, char *bytes, size_t length,
                    struct buffer *out, struct error *error)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return error_system(error, "this system's iconv cannot convert %s to %s", from, to);
    /* No byte grows more than ASCII does in UTF-32. */
    size_t room = length * sizeof(uint32_t);
    char *end = buffer_reserve(out, room);
    bool converted = !length || iconv(converter, &bytes, &length, &end, &room) != (size_t)-1;
    iconv_close(converter);
    buffer_resize(out, (size_t)(end - out->data));
    return converted || error_set(error, "it is not a text file, since it is not valid %s", from);
}

bool encoding_decode(struct encoding encoding, const struct buffer *bytes, struct buffer *text,
                     struct error *error)
{
    size_t start = text->length;
    size_t length = bytes->length - encoding.mark_length;
    if (!encoding.name || !length)
        buffer_add(text, buffer_text(bytes) + encoding.mark_length, length);
    else if (!convert(encoding.name, "UTF-8", bytes->data + encoding.mark_length, length, text,
                      error))
        return false;
    return start + strlen(buffer_text(text) + start) == text->length ||
           error_set(error, "it is not a text file, since it holds a NUL%s",
                     encoding.name ? "" : " (UTF-16 needs a byte-order mark)");
}

bool encoding_encode(struct encoding encoding, const struct buffer *text, struct buffer *bytes,
                     struct error *error)
{
    if (encoding.mark)
        buffer_add(bytes, encoding.mark, encoding.mark_length);
    if (encoding.name)
        return convert("UTF-8", encoding.name, text->data, text->length, bytes, error);
    buffer_add(bytes, buffer_text(text), text->length);
    return true;
}

bool encoding_show(const struct buffer *bytes, struct buffer *shown, bool *has_escapes,
                   struct error *error)
{
    AUTO(buffer) text = {0};
    size_t start = shown->length;
    if (!encoding_decode(encoding_of(bytes), bytes, &text, error))
        return false;
    utf8_add_escaped(shown, buffer_text(&text), text.length);
    if (has_escapes)
        *has_escapes = shown->length - start != text.length;
    return true;
}
