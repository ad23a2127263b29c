#include "base/image_format.h"

#include <string.h>

#include "base/memory.h"

/* The readers below take every byte past the end as 0. */
static size_t byte_at(const struct buffer *file, size_t at)
{
    return at < file->length ? (unsigned char)file->data[at] : 0;
}

static size_t big_endian(const struct buffer *file, size_t at, size_t length)
{
    size_t value = 0;
    for (size_t i = 0; i < length; i++)
        value = value << 8 | byte_at(file, at + i);
    return value;
}

static size_t little_endian(const struct buffer *file, size_t at, size_t length)
{
    size_t value = 0;
    for (size_t i = length; i; i--)
        value = value << 8 | byte_at(file, at + i - 1);
    return value;
}

static bool has_tag(const struct buffer *file, size_t at, const char *tag)
{
    return at + strlen(tag) <= file->length && memcmp(file->data + at, tag, strlen(tag)) == 0;
}

/* A chunk has its length, its tag, its data and a checksum. */
static bool measure_png(const struct buffer *file, struct image_format *format)
{
    format->width = big_endian(file, 16, 4);
    format->height = big_endian(file, 20, 4);
    bool has_pixels = false;
    for (size_t at = 8; at + 12 <= file->length; at += 12 + big_endian(file, at, 4)) {
        if (big_endian(file, at, 4) > file->length)
            break;
        has_pixels = has_pixels || has_tag(file, at + 4, "IDAT");
        if (has_tag(file, at + 4, "IEND"))
            return has_pixels && has_tag(file, 12, "IHDR");
    }
    return false;
}

/* Segments are passed over by their lengths, since one may hold a whole thumbnail. */
static bool measure_jpeg(const struct buffer *file, struct image_format *format)
{
    enum {
        MARK = 0xFF,
        /* The frames from baseline to progressive are those that common decoders take. */
        BASELINE_FRAME = 0xC0,
        PROGRESSIVE_FRAME = 0xC2,
        START_OF_SCAN = 0xDA,
    };
    size_t at = 2;
    while (byte_at(file, at) == MARK && byte_at(file, at + 1) != START_OF_SCAN) {
        size_t kind = byte_at(file, at + 1);
        if (kind >= BASELINE_FRAME && kind <= PROGRESSIVE_FRAME) {
            format->height = big_endian(file, at + 5, 2);
            format->width = big_endian(file, at + 7, 2);
        }
        at += kind == MARK ? 1 : 2 + big_endian(file, at + 2, 2);
    }
    return byte_at(file, at) == MARK && memmem(file->data + at, file->length - at, "\xFF\xD9", 2);
}

static size_t gif_palette_length(size_t flags)
{
    return flags & 0x80 ? (size_t)6 << (flags & 7) : 0;
}

/* A frame starts with a comma, an extension with "!", and the end is a semicolon. */
static bool measure_gif(const struct buffer *file, struct image_format *format)
{
    format->width = little_endian(file, 6, 2);
    format->height = little_endian(file, 8, 2);
    bool has_pixels = false;
    size_t at = 13 + gif_palette_length(byte_at(file, 10));
    while (byte_at(file, at) == ',' || byte_at(file, at) == '!') {
        bool is_frame = byte_at(file, at) == ',';
        has_pixels = has_pixels || is_frame;
        at += is_frame ? 11 + gif_palette_length(byte_at(file, at + 9)) : 2;
        while (byte_at(file, at))
            at += 1 + byte_at(file, at);
        at++;
    }
    return has_pixels && byte_at(file, at) == ';';
}

/* The first chunk is lossy, lossless or extended, and each kind has the size in its own way. */
static bool measure_webp(const struct buffer *file, struct image_format *format)
{
    const size_t fourteen_bits = 0x3FFF;
    if (has_tag(file, 12, "VP8 ")) {
        format->width = little_endian(file, 26, 2) & fourteen_bits;
        format->height = little_endian(file, 28, 2) & fourteen_bits;
    } else if (has_tag(file, 12, "VP8L")) {
        format->width = 1 + (little_endian(file, 21, 4) & fourteen_bits);
        format->height = 1 + (little_endian(file, 21, 4) >> 14 & fourteen_bits);
    } else if (has_tag(file, 12, "VP8X")) {
        format->width = 1 + little_endian(file, 24, 3);
        format->height = 1 + little_endian(file, 27, 3);
    }
    return little_endian(file, 4, 4) <= file->length - 8;
}

static const struct {
    const char *name;
    const char *media_type;
    /* The file starts with `tag`, and has `subtag` after 8 bytes. */
    const char *tag;
    const char *subtag;
    bool (*measure)(const struct buffer *file, struct image_format *format);
} formats[] = {
    {"PNG", "image/png", "\x89PNG\r\n\x1A\n", "", measure_png},
    {"JPEG", "image/jpeg", "\xFF\xD8\xFF", "", measure_jpeg},
    {"GIF", "image/gif", "GIF8", "", measure_gif},
    {"WebP", "image/webp", "RIFF", "WEBP", measure_webp},
};

bool image_format_find(struct image_format *format, const struct buffer *bytes)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        /* A text may start with "GIF8" too, but has no NUL. */
        if (!has_tag(bytes, 0, formats[i].tag) || !has_tag(bytes, 8, formats[i].subtag) ||
            !memchr(bytes->data, 0, bytes->length))
            continue;
        *format = (struct image_format){formats[i].name, formats[i].media_type, 0, 0};
        if (!formats[i].measure(bytes, format))
            format->width = 0;
        return true;
    }
    return false;
}
