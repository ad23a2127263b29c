#include "base/encoding.h"

#include <string.h>

#include "base/unicode.h"

enum {
    BYTE_ORDER_MARK = 0xFEFF
};

static size_t unit_size(enum charset charset)
{
    if (charset == CHARSET_UTF32_LE || charset == CHARSET_UTF32_BE)
        return 4;
    return charset == CHARSET_UTF16_LE || charset == CHARSET_UTF16_BE ? 2 : 1;
}

static size_t byte_shift(enum charset charset, size_t index)
{
    bool big_endian = charset == CHARSET_UTF16_BE || charset == CHARSET_UTF32_BE;
    return 8 * (big_endian ? unit_size(charset) - 1 - index : index);
}

static uint32_t read_unit(const char *bytes, enum charset charset)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < unit_size(charset); i++)
        unit |= (uint32_t)(unsigned char)bytes[i] << byte_shift(charset, i);
    return unit;
}

static void write_unit(struct buffer *out, uint32_t unit, enum charset charset)
{
    for (size_t i = 0; i < unit_size(charset); i++)
        buffer_add_char(out, (char)(unit >> byte_shift(charset, i)));
}

static bool is_plain_ascii(uint32_t unit)
{
    return unit == '\t' || unit == '\n' || unit == '\r' || (unit >= ' ' && unit <= '~');
}

/* Without a mark, a wide encoding shows in two ASCII characters at the start. */
static bool starts_as(const struct buffer *bytes, enum charset charset, bool *marked)
{
    size_t size = unit_size(charset);
    if (bytes->length < size || bytes->length % size)
        return false;
    uint32_t first = read_unit(bytes->data, charset);
    *marked = first == BYTE_ORDER_MARK;
    return *marked || (bytes->length >= 2 * size && is_plain_ascii(first) &&
                       is_plain_ascii(read_unit(bytes->data + size, charset)));
}

/* A UTF-8 file with a stray byte is still UTF-8, and the byte passes through as it is. */
static bool is_single_byte(const struct buffer *bytes)
{
    bool stray = false;
    for (size_t at = 0; at < bytes->length; at++) {
        uint32_t code = 0;
        if ((unsigned char)bytes->data[at] < 0x80)
            continue;
        if (utf8_decode(bytes->data + at, bytes->length - at, &code))
            return false;
        stray = true;
    }
    return stray;
}

static struct encoding detect(const struct buffer *bytes)
{
    static const enum charset wide[] = {CHARSET_UTF32_LE, CHARSET_UTF32_BE, CHARSET_UTF16_LE,
                                        CHARSET_UTF16_BE};
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        bool marked = false;
        if (starts_as(bytes, wide[i], &marked))
            return (struct encoding){wide[i], marked};
    }
    if (is_single_byte(bytes))
        return (struct encoding){CHARSET_LATIN1, false};
    return (struct encoding){CHARSET_UTF8, strncmp(buffer_text(bytes), "\xEF\xBB\xBF", 3) == 0};
}

static bool decode_units(const struct buffer *bytes, struct encoding encoding, struct buffer *utf8)
{
    size_t size = unit_size(encoding.charset);
    for (size_t at = encoding.byte_order_mark ? size : 0; at < bytes->length; at += size) {
        uint32_t code = read_unit(bytes->data + at, encoding.charset);
        if (size == 2 && (code & 0xFC00) == 0xD800 && at + size < bytes->length) {
            at += size;
            uint32_t low = read_unit(bytes->data + at, encoding.charset);
            if ((low & 0xFC00) != 0xDC00)
                return false;
            code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
        }
        if (!code || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
            return false;
        utf8_encode(utf8, code);
    }
    return true;
}

bool encoding_decode(const struct buffer *bytes, struct encoding *found, struct buffer *utf8,
                     struct error *error)
{
    *found = detect(bytes);
    if (found->charset != CHARSET_UTF8)
        return decode_units(bytes, *found, utf8) || error_set(error, "it is not a text file");
    if (strlen(buffer_text(bytes)) != bytes->length)
        return error_set(error, "it is not a text file");
    buffer_add_text(utf8, buffer_text(bytes) + (found->byte_order_mark ? 3 : 0));
    return true;
}

static void write_character(struct buffer *out, uint32_t code, enum charset charset)
{
    if (charset == CHARSET_UTF8) {
        utf8_encode(out, code);
    } else if (unit_size(charset) == 2 && code >= 0x10000) {
        write_unit(out, 0xD800 + ((code - 0x10000) >> 10), charset);
        write_unit(out, 0xDC00 + (code & 0x3FF), charset);
    } else {
        write_unit(out, code, charset);
    }
}

bool encoding_encode(const struct buffer *utf8, struct encoding encoding, struct buffer *bytes,
                     struct error *error)
{
    if (encoding.byte_order_mark)
        write_character(bytes, BYTE_ORDER_MARK, encoding.charset);
    for (size_t at = 0; at < utf8->length;) {
        uint32_t code = 0;
        size_t size = utf8_decode(utf8->data + at, utf8->length - at, &code);
        if (!size) {
            buffer_add_char(bytes, utf8->data[at++]);
            continue;
        }
        if (encoding.charset == CHARSET_LATIN1 && code > 0xFF)
            return error_set(error, "its single-byte encoding cannot hold U+%04X", code);
        write_character(bytes, code, encoding.charset);
        at += size;
    }
    return true;
}
