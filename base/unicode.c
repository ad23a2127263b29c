#include "base/unicode.h"

#include <string.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static size_t sequence_length(unsigned char lead)
{
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    if (lead < 0xE0)
        return 2;
    return lead < 0xF0 ? 3 : 4;
}

size_t utf8_decode(const char *bytes, size_t length, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = length ? sequence_length((unsigned char)bytes[0]) : 0;
    if (size == 0 || size > length)
        return 0;
    uint32_t value = (unsigned char)bytes[0];
    if (size > 1)
        value &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if (!is_continuation(bytes[i]))
            return 0;
        value = value << 6 | ((unsigned char)bytes[i] & 0x3FU);
    }
    if (value < smallest[size] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code = value;
    return size;
}

void utf8_encode(struct buffer *out, uint32_t code)
{
    if (code < 0x80) {
        buffer_add_char(out, (char)code);
        return;
    }
    unsigned following = 1U + (code >= 0x800) + (code >= 0x10000);
    buffer_add_char(out, (char)((0xFF80U >> following) | (code >> (6 * following))));
    while (following--)
        buffer_add_char(out, (char)(0x80 | ((code >> (6 * following)) & 0x3F)));
}

size_t utf8_unfinished(const char *bytes, size_t length)
{
    for (size_t back = 1; back <= 3 && back <= length; back++) {
        char byte = bytes[length - back];
        if (!is_continuation(byte))
            return sequence_length((unsigned char)byte) > back ? back : 0;
    }
    return 0;
}

void utf8_add_repaired(struct buffer *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        size_t size = utf8_decode(bytes + at, length - at, &code);
        if (size && code)
            buffer_add(out, bytes + at, size);
        else
            utf8_encode(out, UNICODE_REPLACEMENT);
        at += size ? size : 1;
    }
}

size_t utf8_count(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += !is_continuation(*text);
    return count;
}

size_t utf8_valid_length(const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length) {
        uint32_t code = 0;
        size_t size =
            (unsigned char)bytes[at] < 0x80 ? 1 : utf8_decode(bytes + at, length - at, &code);
        if (!size)
            break;
        at += size;
    }
    return at;
}

void utf8_add_escaped(struct buffer *out, const char *bytes, size_t length)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t at = 0; at < length; at++) {
        size_t valid = utf8_valid_length(bytes + at, length - at);
        buffer_add(out, bytes + at, valid);
        at += valid;
        if (at == length)
            break;
        unsigned char byte = (unsigned char)bytes[at];
        const char escape[] = {'\\', 'x', digits[byte >> 4], digits[byte & 0xF]};
        buffer_add(out, escape, sizeof(escape));
    }
}

size_t utf8_prefix(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    return length < limit ? length : length - utf8_unfinished(text, length);
}
