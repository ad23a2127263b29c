#include "base/base64.h"

#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(struct buffer *out, const struct buffer *bytes)
{
    for (size_t at = 0; at < bytes->length; at += 3) {
        unsigned long group = 0;
        char digits[] = "====";
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < bytes->length ? (unsigned char)bytes->data[at + i] : 0U);
        for (size_t i = 0; i < 4 && at + i <= bytes->length; i++)
            digits[i] = alphabet[group >> (18 - 6 * i) & 63];
        buffer_add(out, digits, 4);
    }
}

bool base64_decode(struct buffer *out, const char *text)
{
    unsigned long group = 0;
    unsigned bits = 0;
    for (; *text && *text != '='; text++) {
        const char *digit = strchr(alphabet, *text);
        if (*text == '\r' || *text == '\n')
            continue;
        if (!digit)
            return false;
        group = group << 6 | (unsigned long)(digit - alphabet);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            buffer_add_char(out, (char)(group >> bits & 255));
        }
    }
    return bits < 6 && !text[strspn(text, "=\r\n")];
}
